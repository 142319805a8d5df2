// Following links. Only a new visit scrolls: on Back and reload the browser restores the place.

function linked() {
  try {
    return document.getElementById(decodeURIComponent(location.hash.slice(1)));
  } catch {
    return null;
  }
}

const form = document.getElementById("filter");
const showClaims = form ? listClaims(form) : () => {};

// A history entry has a state once it has been visited.
function visit(isNew = history.state === null) {
  showClaims();
  const target = linked();
  if (target?.matches("details")) target.open = true;
  if (!isNew) return;
  history.replaceState({}, "");
  if (!target) return;
  target.scrollIntoView();
  target.tabIndex = -1;
  target.focus({ preventScroll: true });
}

// The browser would look for a link's row before the list has shown it.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  if (!link || event.button || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (link.href !== location.href) history.pushState({}, "", link.href);
  visit(true);
});
addEventListener("popstate", () => visit());
visit();

addEventListener("beforeprint", () => {
  const closed = document.querySelectorAll("details:not([open])");
  for (const details of closed) details.open = true;
  addEventListener("afterprint", () => closed.forEach((details) => (details.open = false)), { once: true });
});
