// The list of claims. What it shows follows from the address alone, so Back and reload keep it.

const PAGE = 15;
const CHOICES = ["paper", "kind", "verdict"];
const NUMBER = /-?\d[\d,]*\.\d+|-?\d+(?:,\d{3})*/g;
// "Table 1" or "eq. 9" is one term.
const TERM = /(table|figure|eq|remark|theorem)s?\.?\s*(\d+)(?!\S)|\S+/g;

const plainly = (text) => text.toLowerCase().replaceAll("−", "-");

// A test of one row, for one term of the search.
function testOf([term, noun, count]) {
  if (noun) {
    const listed = String.raw`\b${noun}s?\.? (?:\d+(?:, | and | or ))*`;
    const named = new RegExp(String.raw`${listed}${count}(?!\d)`);
    const ranged = new RegExp(String.raw`${listed}(\d+)(?: to |–)(\d+)`);
    return (row) => {
      // A row is about the exhibit where it stands, whatever others its evidence mentions.
      const text = noun === "table" || noun === "figure" ? row.heading : row.text;
      const [, first, last] = text.match(ranged) ?? [];
      return named.test(text) || (+first <= +count && +count <= +last);
    };
  }
  const decimals = term.match(/^-?\d*\.(\d+)$/)?.[1].length;
  const rounds = (number) => Math.abs(number - term) <= 0.50001 * 10 ** -decimals;
  return (row) => row.text.includes(term) || (decimals > 0 && row.numbers.some(rounds));
}

const chosen = (choice, value) => (choice.startsWith("not-") ? value !== choice.slice(4) : value === choice);

// Returns a function that shows the rows for the current address.
function listClaims(form) {
  const [ledger, more, behind] = ["ledger", "more", "behind"].map((id) => document.getElementById(id));
  const rows = [...ledger.tBodies[0].rows].map((element) => {
    const text = plainly(element.textContent);
    const heading = plainly([...element.querySelectorAll("b, q")].map((e) => e.textContent).join(" "));
    const numbers = (text.match(NUMBER) ?? []).map((digits) => +digits.replaceAll(",", ""));
    return { element, text, heading, numbers };
  });

  function show() {
    const query = new URLSearchParams(location.search);
    for (const field of form.querySelectorAll("[name]")) {
      const value = query.get(field.name) ?? "";
      if (field.value !== value) field.value = value;
      if (field.selectedIndex === -1) field.value = "";
    }
    const { text, finding } = form.elements;
    const tests = [...plainly(text.value).matchAll(TERM)].map(testOf);
    const menus = CHOICES.map((key) => form.elements[key]).filter((menu) => menu.value);
    for (const { name, value } of menus) tests.push((row) => chosen(value, row.element.dataset[name]));
    const sentence = document.getElementById(`finding-${finding.value}`)?.firstChild.textContent;
    if (sentence) tests.push((row) => row.element.dataset.finding.split(" ").includes(finding.value));

    const limit = query.has("all") ? Infinity : PAGE;
    const asked = linked();
    let found = 0;
    for (const row of rows) {
      const matches = tests.every((test) => test(row));
      const { classList } = row.element;
      classList.toggle("outside", !matches);
      // Rows past the limit stay out of sight on screen, but are printed.
      classList.toggle("later", matches && ++found > limit);
      classList.toggle("asked", row.element === asked);
    }

    const [matched, all] = [found, rows.length].map((count) => count.toLocaleString("en"));
    const words = [text.value.trim() && `“${text.value.trim()}”`, ...menus.map((menu) => menu.selectedOptions[0].text)];
    const filter = words.filter(Boolean).join(", ");
    document.getElementById("shown").textContent = tests.length
      ? `${matched} of ${all} rows match${filter && `: ${filter}`}.`
      : `${all} rows.`;
    document.getElementById("print-note").hidden = tests.length > 0;
    behind.hidden = !sentence;
    behind.textContent = sentence ? `The evidence for: ${sentence}` : "";
    ledger.classList.toggle("unfiltered", !tests.length);
    form.elements.clear.disabled = !tests.length && limit === PAGE;
    more.hidden = found <= limit;
    more.textContent = `Show all ${matched}`;
  }

  function ask(pairs, step = "replaceState") {
    const address = new URL(location);
    address.search = new URLSearchParams([...pairs].filter(([, value]) => value));
    address.hash = "claims";
    history[step](history.state, "", address);
    show();
  }

  form.addEventListener("input", () => ask(new FormData(form)));
  form.addEventListener("submit", (event) => event.preventDefault());
  form.elements.clear.addEventListener("click", () => ask([], "pushState"));
  more.addEventListener("click", () => ask([...new FormData(form), ["all", "1"]]));
  form.hidden = false;
  ledger.classList.add("scripted");
  return show;
}
