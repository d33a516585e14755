"""Draws a race's speed-ups."""

from pathlib import Path

import matplotlib.pyplot as plt


def draw(ratios: dict[str, float], file: Path) -> None:
    names = sorted(ratios, key=ratios.__getitem__)
    with plt.rc_context({"svg.fonttype": "none", "svg.hashsalt": "riata", "font.size": 9}):
        figure, axes = plt.subplots(figsize=(7, 0.8 + 0.2 * len(names)), layout="constrained")
        bars = axes.barh(names, [ratios[name] - 1 for name in names], left=1, color="#0072b2")
        axes.bar_label(bars, [f"{ratios[name]:.1f}x" for name in names], padding=3)
        ticks = [1, 2, 5, 10, 20, 50]
        axes.set(xscale="log", xlabel="the fastest peer's time over riata's", ymargin=0.01)
        axes.set_xticks(ticks, [f"{tick}x" for tick in ticks])
        axes.minorticks_off()
        axes.grid(axis="x", color="#dddddd")
        axes.set_axisbelow(True)
        axes.spines[["top", "right"]].set_visible(False)
        figure.savefig(file, metadata={"Date": None, "Creator": None})
