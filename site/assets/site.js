// What any page can have: sorted tables, switches between views, badges that explain themselves, and legends.
(() => {
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

  // A cell sorts by its data-value if it has one, and an empty value comes last either way.
  function sorted(rows, column, rising) {
    const value = ({ cells }) => cells[column].dataset.value ?? cells[column].textContent.trim();
    const compare = (a, b) => (isNaN(a) || isNaN(b) ? a.localeCompare(b, "en", { numeric: true }) : a - b);
    return [...rows].sort((first, second) => {
      const [a, b] = [value(first), value(second)];
      return a === "" || b === "" ? (a === "") - (b === "") : (rising ? 1 : -1) * compare(a, b);
    });
  }

  // The address names the column, as in sort=time or sort=-time. A table without it keeps its own order.
  taxbench.sortable = (table) => {
    const headings = all("thead th", table);
    const rows = [...table.tBodies[0].rows];
    const usual = headings.find((heading) => heading.hasAttribute("aria-sort"));
    for (const heading of headings) {
      heading.dataset.key ??= heading.firstChild?.textContent.trim().toLowerCase().replaceAll(" ", "-") ?? "";
      const button = make("button", { type: "button" });
      button.append(...heading.childNodes);
      button.insertBefore(make("i", { ariaHidden: true }), button.querySelector("small"));
      heading.append(button);
      heading.addEventListener("click", () => {
        const order = heading.getAttribute("aria-sort");
        const rising = order ? order !== "ascending" : heading.dataset.first !== "descending";
        taxbench.set({ sort: `${rising ? "" : "-"}${heading.dataset.key}` });
      });
    }

    function sort({ sort = "" }) {
      const asked = sort && headings.find((heading) => heading.dataset.key === sort.replace(/^-/, ""));
      const [heading, rising] = asked ? [asked, !sort.startsWith("-")] : [usual, true];
      const order = heading ? sorted(rows, heading.cellIndex, rising) : rows;
      if (order.some((row, number) => row !== table.tBodies[0].rows[number])) table.tBodies[0].append(...order);
      headings.forEach((each) => each.removeAttribute("aria-sort"));
      heading?.setAttribute("aria-sort", rising ? "ascending" : "descending");
    }

    taxbench.follow(sort);
    table.addEventListener("change", () => sort(taxbench.state()));
  };

  // Words for the choices of the address that a view does not meet, or none.
  taxbench.unmet = (view) => {
    const state = taxbench.state();
    const words = (key, value) =>
      ({ reads: `${value} reads`, alphabet: { nt: "nucleotides", aa: "amino acids" }[value] ?? value })[key] ?? value;
    const keys = ["reads", "alphabet", "rank"].filter((key) => key in view && key in state && view[key] !== state[key]);
    const list = (choices) => keys.map((key) => words(key, choices[key])).join(", ");
    return keys.length ? `There is nothing here for ${list(state)}, so this shows ${list(view)}.` : "";
  };

  // Put a remark after an element, or with no text take it away.
  taxbench.explain = (element, text) => {
    if (element.nextElementSibling?.matches(".tb-unmet")) element.nextElementSibling.remove();
    if (text) element.after(make("p", { className: "tb-unmet", role: "status", textContent: text }));
  };

  // On a phone, tabs and switches scroll sideways: bring what is chosen into view.
  taxbench.reveal = (within = document) => {
    for (const chosen of all(':is(.tb-tabs, .tb-switch) :is([aria-current], [aria-pressed="true"])', within)) {
      const [box, row] = [chosen, chosen.parentElement].map((each) => each.getBoundingClientRect());
      if (box.left < row.left || box.right > row.right)
        chosen.parentElement.scrollLeft += box.left - row.left - (row.width - box.width) / 2;
    }
  };

  all("table[data-sortable]").forEach(taxbench.sortable);

  for (const group of all(".tb-views")) {
    const buttons = all(":scope > .tb-switch [data-choice]", group);
    if (!buttons.length) continue;
    const views = all(":scope > .tb-view", group);
    const choices = buttons.map((button) => JSON.parse(button.dataset.choice));
    const first = choices[buttons.findIndex((button) => button.ariaPressed === "true")];
    buttons.forEach((button, number) => button.addEventListener("click", () => taxbench.set(choices[number])));
    taxbench.follow((state) => {
      const chosen = taxbench.closest(choices, state, first);
      buttons.forEach((button, number) => button.setAttribute("aria-pressed", number === chosen));
      views.forEach((view, number) => (view.hidden = number !== chosen));
      taxbench.explain(buttons[0].closest(".tb-switch"), taxbench.unmet(choices[chosen]));
    });
  }

  taxbench.follow(() => {
    const tabs = document.querySelector(".tb-tabs");
    if (tabs) taxbench.explain(tabs, taxbench.unmet(taxbench.shown));
    taxbench.reveal();
  });
  for (const type of ["load", "resize"]) addEventListener(type, () => taxbench.reveal());

  // A badge shows its title when it is tapped or has the focus.
  const tip = make("div", { className: "tb-tip", id: "tb-tip", role: "tooltip", hidden: true });
  document.body.append(tip);
  function showTip({ target }) {
    const badge = target.closest?.(".tb-badge[title]");
    tip.hidden = !badge;
    if (!badge) return;
    tip.textContent = badge.title;
    tip.style.left = 0;
    const { left, bottom } = badge.getBoundingClientRect();
    const room = document.documentElement.clientWidth - tip.offsetWidth - 8;
    Object.assign(tip.style, { left: `${Math.max(8, Math.min(left, room))}px`, top: `${bottom + scrollY + 4}px` });
  }
  addEventListener("click", showTip);
  addEventListener("focusin", showTip);
  addEventListener("keydown", ({ key }) => key === "Escape" && (tip.hidden = true));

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
