// The Choose page: looks up the answer to the reader's question in the page's own data.
(() => {
  const part = (name) => document.getElementById(`choose-${name}`);
  const data = JSON.parse(part("data").textContent);
  const make = (tag, className, ...children) => {
    const element = Object.assign(document.createElement(tag), { className });
    element.append(...children);
    return element;
  };
  const percent = (share) => (share === null ? "–" : `${(share * 100).toFixed(1)}%`);
  const exact = (share) => `${+(share * 100).toFixed(6)}%`;
  const count = (number) => number.toLocaleString("en");
  const cutOff = (score, threshold) =>
    threshold === null ? "no cut-off" : `${score} ≥ ${score === "identity" ? exact(threshold) : threshold}`;

  // The question stands in the address, so that an answer can be linked to.
  const asked = new URLSearchParams(location.hash.slice(1));
  const choose = (key, values, usual) => {
    const found = values.map(String).indexOf(asked.get(key));
    return found < 0 ? usual : found;
  };

  // The page opens on genus at 10%, or on the nearest easier question that has an answer.
  const usual = (() => {
    const { ranks } = data.boards[0];
    const genus = ranks.findIndex((each) => each.name === "genus");
    const start = { rank: genus < 0 ? ranks.length - 1 : genus, error: data.errors.indexOf(0.1) };
    for (let rank = start.rank; rank >= 0; rank--)
      for (let error = start.error; error < data.errors.length; error++)
        if (ranks[rank].answers[0].tables?.[error][0][1]) return { rank, error };
    return start;
  })();

  function question(key, label, values, chosen, texts = values) {
    const buttons = values.map((value, number) => {
      const button = Object.assign(make("button", "", texts[number]), { type: "button", id: `choose-${key}-${number}` });
      button.ariaPressed = number === chosen;
      button.addEventListener("click", () => {
        asked.set(key, value);
        history.replaceState(null, "", `#${asked}`);
        show();
        document.getElementById(button.id).focus();
      });
      return button;
    });
    const group = Object.assign(make("div", "", ...buttons), { role: "group", ariaLabel: label });
    return make("div", "tb-switch", make("span", "", label), group);
  }

  function show() {
    const labels = data.boards.map((each) => each.label);
    const boardAt = choose("reads", labels, 0);
    const board = data.boards[boardAt];
    const ranks = board.ranks.map((each) => each.name);
    const rankAt = choose("rank", ranks, Math.min(usual.rank, ranks.length - 1));
    const [errorAt, shareAt] = [choose("error", data.errors, usual.error), choose("novel", data.shares, 0)];
    const rank = board.ranks[rankAt];
    const own = rank.novel === undefined ? "as here" : `as here (${Math.round(rank.novel * 100)}%)`;
    part("questions").replaceChildren(
      question("rank", "Rank", ranks, rankAt),
      question("error", "Wrong names tolerated", data.errors, errorAt, data.errors.map(exact)),
      question("novel", "Novel queries expected", data.shares, shareAt, data.shares.map((s) => (s === null ? own : exact(s)))),
      ...(labels.length > 1 ? [question("reads", "Reads", labels, boardAt)] : []),
    );
    [...document.querySelectorAll(".tb-figure .tb-switch button")].find((each) => each.textContent === board.label)?.click();

    const answer = rank.answers[shareAt];
    part("details").hidden = part("held-out").hidden = Boolean(answer.problem);
    if (answer.problem) return verdict(false, "No answer", [answer.problem], "");

    const names = document.querySelectorAll(".choose-names")[boardAt].content.children;
    const rows = answer.tables[errorAt].map(([run, reaches, threshold, error, named]) => {
      const [least, ...customary] = answer.runs[run];
      return { ...board.runs[run], name: () => names[run].cloneNode(true), reaches, threshold, error, named, least, customary };
    });
    showBest(rows[0], board, rank, data.errors[errorAt], answer.floor);
    part("rows").replaceChildren(...rows.map(tableRow));
    const share = data.shares[shareAt] === null ? "" : ` --novel-share ${data.shares[shareAt]}`;
    const tolerated = rows[0].reaches || rows[0].least >= 1 ? data.errors[errorAt] : rows[0].least;
    part("command").textContent =
      `taxbench recommend ${board.options} --rank ${rank.option} --max-error ${tolerated}${share} --save rules.toml`;
    const { file, score, threshold, least } = rows[0];
    const keep = threshold === null ? "always" : cutOff(score, threshold).replace("≥", ">=").replace("%", "");
    const promise = `# At most ${exact(tolerated)} of these names should be wrong.`;
    const rules = `${file}\n${promise}\n[keep]\n${JSON.stringify(rank.name)} = "${keep}"\n`;
    Object.assign(part("file"), { href: `data:application/toml;charset=utf-8,${encodeURIComponent(rules)}`, hidden: least >= 1 });
  }

  function verdict(good, status, words, basis) {
    part("answer").classList.toggle("choose-none", !good);
    part("status").textContent = status;
    part("verdict").replaceChildren(...words);
    part("basis").textContent = basis;
  }

  function showBest(best, board, rank, tolerated, floor) {
    const rule = best.threshold === null ? " as it is" : ` with ${cutOff(best.score, best.threshold)}`;
    const goal = `at most ${exact(tolerated)} of ${rank.name} names wrong`;
    let basis = `Chosen on ${count(rank.genera[0])} genera and measured on ${count(rank.genera[1])} others.`;
    if (!best.reaches && floor > tolerated) basis += " They are too few to support so low an error, even with no wrong name.";
    if (best.reaches) verdict(true, `Best choice for ${goal}`, [best.name(), rule], basis);
    else {
      const promise = best.least < 1 ? `, for which ${percent(best.least)} can be promised` : "";
      verdict(false, `No classifier reaches ${goal}`, ["The nearest is ", best.name(), rule + promise], basis);
    }
    const widths = [best.named * (1 - best.error), best.named * best.error];
    [...part("bar").children].forEach((bar, number) => (bar.style.width = percent(widths[number])));
    const figures = part("figures").children;
    [percent(best.named), percent(best.error), best.time, best.memory].forEach(
      (text, number) => (figures[number].lastElementChild.textContent = text),
    );
    figures[2].firstElementChild.textContent = best.on ? `for ${count(board.queries)} queries, ${best.on}` : "time";
  }

  function tableRow(run) {
    const cell = (className, text, small) => make("td", className, text, make("small", "", small ?? ""));
    const [threshold, error, named] = run.customary;
    const bar = make("span", "tb-bar", make("i", ""));
    bar.firstChild.style.width = percent(run.named);
    const short = run.least < 1 ? `can promise only ${percent(run.least)}` : "can promise nothing";
    return make(
      "tr",
      run.reaches ? "" : "choose-short",
      Object.assign(make("th", "", run.name()), { scope: "row" }),
      cell("", run.score ? cutOff(run.score, run.threshold) : "it has no scores", run.reaches ? "" : short),
      make("td", "tb-score", make("b", "", percent(run.named)), bar),
      cell("tb-number", percent(run.error)),
      cell("tb-number", `${percent(named)}, ${percent(error)}`, cutOff(run.score, threshold)),
      cell("tb-number", run.time, run.on),
      cell("tb-number", run.memory),
    );
  }

  show();
})();
