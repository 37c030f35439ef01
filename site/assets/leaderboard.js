// A leaderboard at another share of novel queries. The order, places and intervals were worked out in SQL.
(() => {
  const BALANCED = "0.5";
  const part = (name) => document.getElementById(`tb-${name}`);
  const table = document.querySelector(".tb-board");
  const rows = [...table.tBodies[0].rows].sort((a, b) => a.cells[0].dataset.value - b.cells[0].dataset.value);
  const buttons = [...part("mix").querySelectorAll("button")];
  const shares = buttons.map((button) => button.value);
  const fileName = part("csv").pathname.split("/").pop().replace(/\.csv$/, "");
  let current = BALANCED;

  function nearest(asked) {
    if (shares.includes(asked)) return asked;
    const tenths = String(Math.round(asked * 10) / 10);
    return asked && shares.includes(tenths) ? tenths : BALANCED;
  }

  function say(warning, text, where = warning) {
    where.textContent = text;
    warning.hidden = !text;
  }

  function showRow({ run, place, places, values, texts }, number) {
    const [order, , score] = rows[run].cells;
    const [position, range] = order.children;
    order.dataset.value = number + 1;
    if (position.textContent !== "–") position.textContent = number + 1;
    position.classList.toggle("tb-first", place === 1);
    range.textContent = places;
    score.dataset.value = values[0] ?? "";
    texts.forEach((text, at) => (score.children[at].textContent = text));
    ["--value", "--low", "--high"].forEach((name, at) => score.children[2].style.setProperty(name, values[at]));
  }

  function show({ header, rests, mixes }, share) {
    const mix = mixes[share];
    mix.rows.forEach(showRow);
    table.dispatchEvent(new Event("change"));
    [part("measure").textContent, part("made-of").textContent] = mix.measure;
    say(part("distrust"), mix.distrust, part("distrust").lastElementChild);
    say(part("order"), mix.note);
    part("source").textContent = mix.source;
    part("run").hash = new URLSearchParams({ sql: part("source").parentElement.textContent });
    const lines = [header, ...mix.rows.map(({ run }, number) => `${mix.csv[number]},${rests[run]}`), ""];
    URL.revokeObjectURL(part("csv").href);
    part("csv").href = URL.createObjectURL(new Blob([lines.join("\n")], { type: "text/csv" }));
    part("csv").download = `${fileName}${mix.suffix}.csv`;
    buttons.forEach((button) => button.setAttribute("aria-pressed", button.value === share));
    taxbench.reveal(part("mix"));
  }

  for (const button of buttons) button.addEventListener("click", () => taxbench.set({ novel: button.value }));
  taxbench.follow(({ novel = BALANCED }) => {
    const share = nearest(novel);
    const label = buttons[shares.indexOf(share)].textContent;
    const met = share === novel || Number(share) === Number(novel);
    taxbench.explain(part("mix"), met ? "" : `This page has no share of “${novel}”, so it shows ${label}.`);
    if (share === current) return;
    current = share;
    taxbench.load(part("mix").dataset.mixes).then(
      (data) => share === current && show(data, share),
      (error) => taxbench.explain(part("mix"), error.message),
    );
  });
})();
