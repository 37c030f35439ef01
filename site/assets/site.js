// Sorting tables, switching between views, and picking a classifier out of a figure.
(() => {
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];

  // A cell sorts by its data-value if it has one, and an empty value comes last either way.
  function sortBy(heading) {
    const table = heading.closest("table");
    const order = heading.getAttribute("aria-sort");
    const rising = order ? order !== "ascending" : heading.dataset.first !== "descending";
    const value = (row) => {
      const cell = row.cells[heading.cellIndex];
      return cell.dataset.value ?? cell.textContent.trim();
    };
    const compare = (a, b) => (isNaN(a) || isNaN(b) ? a.localeCompare(b, "en", { numeric: true }) : a - b);
    const rows = [...table.tBodies[0].rows].sort((first, second) => {
      const [a, b] = [value(first), value(second)];
      return a === "" || b === "" ? (a === "") - (b === "") : (rising ? 1 : -1) * compare(a, b);
    });
    table.tBodies[0].append(...rows);
    all("th[aria-sort]", table).forEach((other) => other.removeAttribute("aria-sort"));
    heading.setAttribute("aria-sort", rising ? "ascending" : "descending");
  }

  for (const heading of all("table[data-sortable] thead th")) {
    const button = Object.assign(document.createElement("button"), { type: "button" });
    button.append(...heading.childNodes);
    button.insertBefore(Object.assign(document.createElement("i"), { ariaHidden: true }), button.querySelector("small"));
    heading.append(button);
    heading.addEventListener("click", () => sortBy(heading));
  }

  // A switch shows the view that the address asks for, or else its first choice.
  for (const group of all(".tb-views")) {
    const buttons = all(":scope > .tb-switch [data-choice], :scope > header [data-choice]", group);
    const views = all(":scope > .tb-view", group);
    const choices = buttons.map((button) => JSON.parse(button.dataset.choice));
    const first = buttons.findIndex((button) => button.getAttribute("aria-pressed") === "true");
    buttons.forEach((button, number) => button.addEventListener("click", () => taxbench.set(choices[number])));
    if (!buttons.length) continue;
    taxbench.follow((state) => {
      const wanted = { ...choices[first], ...state };
      const asked = choices.findIndex((choice) => Object.keys(choice).every((key) => choice[key] === wanted[key]));
      const chosen = asked < 0 ? first : asked;
      buttons.forEach((button, number) => button.setAttribute("aria-pressed", number === chosen));
      views.forEach((view, number) => (view.hidden = number !== chosen));
    });
  }

  // Each figure's own style fades all but the classifier that its address points to.
  for (const figure of all(".tb-figure")) {
    const buttons = all("[data-mark]", figure);
    const show = (key) =>
      all("img", figure).forEach((image) => (image.src = image.src.split("#")[0] + "#" + (key ?? "all")));
    const pinned = () => buttons.find((each) => each.ariaPressed === "true")?.dataset.mark;
    for (const button of buttons) {
      button.addEventListener("pointerenter", () => show(button.dataset.mark));
      button.addEventListener("pointerleave", () => show(pinned()));
      button.addEventListener("click", () => {
        const pin = button.ariaPressed !== "true";
        buttons.forEach((each) => (each.ariaPressed = pin && each === button));
        show(pinned());
      });
    }
  }
})();
