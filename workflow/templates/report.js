// Following links. Each history entry keeps its own place and focus: left to itself, the browser
// returns to the entry's anchor, which may be far from where the reader was.

function moveFocus(element) {
  if (element.tabIndex < 0) element.tabIndex = -1; // which lets a script focus a row or a section
  element.focus({ preventScroll: true });
}

function linked() {
  try {
    return document.getElementById(decodeURIComponent(location.hash.slice(1)));
  } catch {
    return null;
  }
}

// An entry cannot hold an element, so it holds the position of the focused one in this list.
const focusable = [...document.querySelectorAll("a, button, input, select, summary, [id]")];

function keepPlace() {
  const open = [...document.querySelectorAll("details[id][open]")].map((details) => details.id);
  history.replaceState({ top: scrollY, open, focus: focusable.indexOf(document.activeElement) }, "");
}

const form = document.getElementById("filter");
const showClaims = form ? listClaims(form) : () => {};

function visit(place) {
  showClaims();
  const target = linked();
  if (place) {
    for (const details of document.querySelectorAll("details[id]")) details.open = place.open.includes(details.id);
    if (focusable[place.focus]) moveFocus(focusable[place.focus]);
    scrollTo(0, place.top);
  } else if (target) {
    if (target.matches("details")) target.open = true;
    target.scrollIntoView();
    moveFocus(target);
  }
  keepPlace();
}

// The browser would look for a link's row before the list has shown it.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href]:not(.data)");
  if (!link || event.button || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  keepPlace();
  if (link.href !== location.href) history.pushState(null, "", link.href);
  visit(null);
});

let resting;
addEventListener("scroll", () => {
  clearTimeout(resting);
  resting = setTimeout(keepPlace, 150);
});
addEventListener("beforeunload", keepPlace);
addEventListener("popstate", (event) => visit(event.state));
history.scrollRestoration = "manual";
visit(history.state);

addEventListener("beforeprint", () => {
  const closed = document.querySelectorAll("details:not([open])");
  for (const details of closed) details.open = true;
  addEventListener("afterprint", () => closed.forEach((details) => (details.open = false)), { once: true });
});
