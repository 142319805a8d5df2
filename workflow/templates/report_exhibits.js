// A table's links are one tab stop, and the arrow keys move among them.
function roam(table) {
  const links = [...table.querySelectorAll("td a")];
  const rest = (on) => links.forEach((link) => (link.tabIndex = link === on ? 0 : -1));
  rest(links[0]);
  table.addEventListener("focusin", ({ target }) => {
    rest(target);
    // The browser leaves a cell where it is if any of it is in the box, even under the row labels.
    if (target.matches(":focus-visible")) target.scrollIntoView({ block: "nearest", inline: "nearest" });
  });
  table.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] }[event.key];
    const from = event.target.closest("td");
    if (!step || !from || event.altKey || event.metaKey) return;
    event.preventDefault();
    let [row, column] = [from.parentElement.rowIndex, from.cellIndex];
    for (let cell; (cell = table.rows[(row += step[0])]?.cells[(column += step[1])]); ) {
      if (cell.querySelector("a")) return cell.querySelector("a").focus();
    }
  });
}

// Row labels stay in view while a wide table scrolls, unless they would leave no room for a cell.
function pinLabels(table) {
  const widths = [...table.tBodies[0].rows[0].querySelectorAll(".label")].map((cell) => cell.getBoundingClientRect().width);
  const before = (column) => widths.slice(0, column).reduce((sum, width) => sum + width, 0);
  const box = table.parentElement;
  const pinned = before(widths.length);
  const widest = Math.max(...[...table.tBodies[0].rows[0].querySelectorAll("td")].map((cell) => cell.offsetWidth));
  const crowded = table.classList.toggle("crowded", pinned + widest > box.clientWidth);
  box.style.scrollPaddingLeft = crowded ? "0" : `${pinned}px`;
  for (const cell of table.querySelectorAll(".label")) cell.style.setProperty("--left", `${before(cell.cellIndex)}px`);
}

function addZoom(picture) {
  const button = Object.assign(document.createElement("button"), { type: "button", className: "zoom", textContent: "Enlarge" });
  const toggle = () => (button.textContent = picture.classList.toggle("enlarged") ? "Fit to page" : "Enlarge");
  for (const element of [button, picture.firstElementChild]) element.addEventListener("click", toggle);
  picture.after(button);
}

const exhibits = [...document.querySelectorAll("table.exhibit")];
exhibits.filter((table) => table.querySelector("td a")).forEach(roam);
new ResizeObserver(() => exhibits.forEach(pinLabels)).observe(document.querySelector("nav"));
document.querySelectorAll(".picture").forEach(addZoom);
