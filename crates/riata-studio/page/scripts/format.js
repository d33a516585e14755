// Numbers as people read them.

const formats = new Map();

export function number(value, digits = 4) {
  if (!Number.isFinite(value)) return "–";
  if (value === 0) return "0";
  if (!formats.has(digits)) formats.set(digits, new Intl.NumberFormat("en", { maximumSignificantDigits: digits }));
  const size = Math.abs(value);
  const text =
    size < 1e-4 || size >= 1e7
      ? value.toExponential(digits - 1).replace(/\.?0*e\+?/, "e")
      : formats.get(digits).format(value);
  return text.replaceAll("-", "−");
}

export const whole = (value) => value.toLocaleString("en");

export const count = (value, one, many = `${one}s`) => `${whole(value)} ${value === 1 ? one : many}`;

export const percent = (share, decimals = 0) => `${Math.max(0, 100 * share).toFixed(decimals)}%`;
