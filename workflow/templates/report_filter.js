// The list of claims. What it shows follows from the address alone, so Back and reload keep it.

const PAGE = 15;
const CHOICES = ["paper", "kind", "verdict"];
const NUMBER = /-?\d[\d,]*\.\d+|-?\d+(?:,\d{3})*/g;
// "Table 1", "eq. 9" or "n = 49" is one term.
const TERM = /(table|figure|eq|remark|theorem)s?\.?\s*(\d+)(?!\S)|([^\s=]+)=(-?\.?\d(?:[\d,.]*\d)?)[,.;]?(?!\S)|\S+/g;
// What a row says of a symbol: "n=49", "n=20 or 40", "n=100, 260 and 1000", or "p=p*=3" of both.
const VALUE = String.raw`-?\d+(?:,\d{3})*(?:\.\d+)?(?![\d⁰¹²³⁴-⁹])`;
const SETTING = new RegExp(String.raw`((?:[\p{L}_*]+=)+)(${VALUE}(?:(?:, ${VALUE})* (?:and|or|to) ${VALUE})?)`, "gu");

const plainly = (text) => text.toLowerCase().replaceAll("−", "-").replaceAll("p_true", "p*").replace(/\s*=\s*/g, "=");
const valueOf = (digits) => +digits.replaceAll(",", "");
const numbersIn = (text) => (text.match(NUMBER) ?? []).map(valueOf);

// A test of one row, for one term of the search.
function testOf([term, noun, count, symbol, value]) {
  if (symbol) {
    const states = ([, symbols, values]) => symbols.split("=").includes(symbol) && numbersIn(values).includes(valueOf(value));
    return (row) => row.settings.some(states);
  }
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
    return { element, text, heading, numbers: numbersIn(text), settings: [...text.matchAll(SETTING)] };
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
    const sentence = document.getElementById(`finding-${finding.value}`)?.textContent;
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
    const filter = [sentence && "the evidence for one sentence", ...words].filter(Boolean).join(", ");
    document.getElementById("shown").textContent = tests.length
      ? `${matched} of ${all} rows match${filter && `: ${filter}`}.`
      : `${all} rows.`;
    document.getElementById("print-note").hidden = tests.length > 0;
    behind.hidden = !sentence;
    behind.querySelector("q").textContent = sentence ?? "";
    for (const numbers of behind.querySelectorAll(".quoted")) numbers.hidden = numbers.dataset.finding !== finding.value;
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

  // A choice of the reader's searches all the claims. Back returns to a sentence's evidence.
  form.addEventListener("input", () => {
    const step = form.elements.finding.value ? "pushState" : "replaceState";
    form.elements.finding.value = "";
    ask(new FormData(form), step);
  });
  form.addEventListener("submit", (event) => event.preventDefault());
  // Each of these buttons goes out of use when pressed, so it hands the focus on.
  form.elements.clear.addEventListener("click", () => {
    ask([], "pushState");
    moveFocus(form.elements.text);
  });
  more.addEventListener("click", () => {
    const firstNew = ledger.querySelector(".later");
    ask([...new FormData(form), ["all", "1"]]);
    moveFocus(firstNew);
  });
  form.hidden = false;
  ledger.classList.add("scripted");
  return show;
}
