// Building elements. Strings only ever become text nodes, so a name cannot turn into markup.

export const find = (selector) => document.querySelector(selector);

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

export const fill = (selector, ...children) => find(selector).replaceChildren(...children);

/** As `fill`, but moves only the elements that are out of place, which spares the browser laying out the rest anew. */
export function arrange(selector, children) {
  const [parent, wanted] = [find(selector), new Set(children)];
  for (const child of [...parent.children]) {
    if (!wanted.has(child)) child.remove();
  }
  for (const [at, child] of children.entries()) {
    if (parent.children[at] !== child) parent.insertBefore(child, parent.children[at] ?? null);
  }
}

export const bold = (...children) => element("b", "", ...children);

/** A user's text, kept from reordering its neighbours if it runs right to left. */
export const isolated = (text) => element("bdi", "", text);

export function button(onClick, ...children) {
  const made = element("button", "", ...children);
  made.type = "button";
  made.addEventListener("click", (event) => {
    event.stopPropagation();
    onClick();
  });
  return made;
}
