// Each card follows the rank and the reads of the address. Its other views load when one is first asked for.
for (const card of document.querySelectorAll(".tb-card[data-views]")) {
  const first = JSON.parse(card.dataset.view);
  const switches = card.querySelector(".tb-switches");
  const body = card.querySelector(".tb-view");
  let shown = 0;

  function show(views) {
    const state = taxbench.state();
    const number = taxbench.closest(views.map(([view]) => view), state, first);
    const [view, html] = views[number];
    if (number !== shown) body.innerHTML = html;
    shown = number;
    for (const button of switches.querySelectorAll("[data-choice]")) {
      const [[key, value]] = Object.entries(JSON.parse(button.dataset.choice));
      button.setAttribute("aria-pressed", view[key] === value);
    }
    taxbench.explain(switches, taxbench.unmet(view));
    taxbench.reveal(switches);
  }

  card.addEventListener("click", ({ target }) => target.dataset.choice && taxbench.set(JSON.parse(target.dataset.choice)));
  taxbench.follow((state) => {
    if (shown === 0 && Object.keys(first).every((key) => (state[key] ?? first[key]) === first[key])) show([[first, ""]]);
    else taxbench.load(card.dataset.views).then(show, (error) => taxbench.explain(switches, error.message));
  });
}
