"use strict";

const PAGE = 15;
const CHOICES = ["paper", "kind", "verdict"];

// Returns a function that brings a row of the claims into view, whatever the filter hides.
function filterClaims(form) {
  const ledger = document.getElementById("ledger");
  const more = document.getElementById("more");
  const rows = [...ledger.tBodies[0].rows];
  const texts = rows.map((row) => row.textContent.toLowerCase().replaceAll("−", "-"));

  function show(limit = PAGE) {
    const words = form.elements.text.value.toLowerCase().split(/\s+/).filter(Boolean);
    const chosen = CHOICES.filter((key) => form.elements[key].value);
    let found = 0;
    rows.forEach((row, index) => {
      row.hidden = !(
        chosen.every((key) => row.dataset[key] === form.elements[key].value) &&
        words.every((word) => texts[index].includes(word))
      );
      // Rows past the limit stay out of sight on screen, but are printed.
      row.classList.toggle("later", !row.hidden && ++found > limit);
    });
    const [matched, all] = [found, rows.length].map((count) => count.toLocaleString("en"));
    document.getElementById("shown").textContent = `${matched} of ${all} rows match.`;
    ledger.classList.toggle("unfiltered", !chosen.length && !words.length);
    more.hidden = found <= limit;
    more.textContent = `Show all ${matched}`;
  }

  function choose(choices, text = "") {
    for (const key of CHOICES) form.elements[key].value = choices[key] ?? "";
    form.elements.text.value = text;
    show();
  }

  form.addEventListener("input", () => show());
  form.addEventListener("submit", (event) => event.preventDefault());
  more.addEventListener("click", () => show(Infinity));
  for (const link of document.querySelectorAll("#counts a")) {
    link.addEventListener("click", () => choose(link.dataset));
  }
  form.hidden = false;
  show();

  return (row) => {
    if (row.hidden || row.classList.contains("later")) choose({}, row.id.replace("claim-", ""));
    row.classList.remove("later");
  };
}

const form = document.getElementById("filter");
const revealClaim = form && filterClaims(form);

function reveal(hash) {
  const target = document.getElementById(decodeURIComponent(hash.slice(1)));
  if (target?.matches("details")) target.open = true;
  if (target?.matches("#ledger tr")) revealClaim(target);
  target?.scrollIntoView();
}

// A second click on one link changes no hash, though the filter may have hidden its row since.
document.addEventListener("click", (event) => {
  if (event.target.closest("a")?.hash === location.hash) reveal(location.hash);
});
addEventListener("hashchange", () => reveal(location.hash));
reveal(location.hash);

addEventListener("beforeprint", () => {
  const closed = document.querySelectorAll("section:not(#provenance) details:not([open])");
  for (const details of closed) details.open = true;
  addEventListener("afterprint", () => closed.forEach((details) => (details.open = false)), { once: true });
});
