// Makes a double tap count once. The first tap often removes a card or opens a sheet, and the second would then land on
// whatever has taken its place, so the spot is covered for a moment. See `[data-tapped]` in base.css.

/** The usual time within which two taps are a double tap. */
const coverTime = 500;

export function ignoreSecondTaps(): void {
  const root = document.documentElement;
  let timer: ReturnType<typeof setTimeout> | undefined;
  const cover = ({ target, detail, clientX, clientY }: MouseEvent) => {
    // A click that comes from the keyboard has no `detail`, and no place.
    if (detail === 0 || !(target instanceof Element)) return;
    if (!target.closest("button, a[href], summary, [role=switch], label:has([type=checkbox])")) return;
    root.style.setProperty("--tap-x", `${clientX}px`);
    root.style.setProperty("--tap-y", `${clientY}px`);
    root.toggleAttribute("data-tapped", true);
    clearTimeout(timer);
    timer = setTimeout(() => root.toggleAttribute("data-tapped", false), coverTime);
  };
  addEventListener("click", cover, { capture: true });
}
