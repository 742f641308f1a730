// A table that is too wide for its place is stacked, so that none scrolls sideways.

export function fit(container) {
  container.classList.remove("stacked");
  container.classList.toggle("stacked", container.scrollWidth > container.clientWidth);
}

export function startFitting() {
  const widths = new Map();
  const observer = new ResizeObserver((entries) => {
    for (const { target } of entries) {
      if (widths.get(target) !== target.clientWidth) requestAnimationFrame(() => fit(target));
      widths.set(target, target.clientWidth);
    }
  });
  for (const container of document.querySelectorAll(".scroll, #map")) {
    fit(container);
    observer.observe(container);
  }
}
