// The Choose page: looks up the answer to the question in the address, in the page's own data.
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
    threshold === null ? "no cut-off" : `${score} ≥ ${score === "confidence" ? threshold : exact(threshold)}`;
  const hasRule = (rank, shareAt, errorAt) => Boolean(rank.answers[shareAt].tables?.[errorAt][0].length > 1);

  function button(id, text, pressed, changes, className = "choose-button") {
    const element = Object.assign(make("button", className, text), { type: "button", id: `choose-${id}`, ariaPressed: pressed });
    element.addEventListener("click", () => {
      taxbench.set(changes);
      document.getElementById(element.id)?.focus();
    });
    return element;
  }

  // With no question, the page opens on genus at 10%, or on the lowest rank above that has a rule.
  function usualRank(ranks, shareAt, errorAt) {
    const genus = ranks.findIndex((each) => each.name === "genus");
    const start = genus < 0 ? ranks.length - 1 : genus;
    const found = ranks.findLastIndex((rank, at) => at <= start && hasRule(rank, shareAt, errorAt));
    return found < 0 ? start : found;
  }

  function closestReadSet(state) {
    const fit = data.readSets.map(({ view }) => 2 * (view.reads === state.reads) + (view.alphabet === state.alphabet));
    return fit.indexOf(Math.max(...fit));
  }

  // What the address asks, as positions in the data, and what of it this page cannot answer.
  function question(state) {
    const unmet = [];
    const position = (values, asked, usual, what) => {
      const found = values.indexOf(asked);
      if (found < 0 && asked !== undefined) unmet.push(what);
      return found < 0 ? usual : found;
    };
    const number = (text) => (text === undefined ? undefined : Number(text.trim() || NaN));
    const readSetAt = closestReadSet(state);
    const { view, ranks } = data.readSets[readSetAt];
    for (const key of ["reads", "alphabet"]) position([view[key]], state[key], 0, `${key} “${state[key]}”`);
    const [error, share] = [number(state.error), state.novel === "here" ? null : number(state.novel)];
    const named = (text) => (Number(text) <= 1 ? exact(Number(text)) : `“${text}”`);
    // Between two answers, the safe one tolerates less error and expects more novel queries.
    const stricter = error > 0 && error < 1 ? Math.max(data.errors.findLastIndex((each) => each <= error), 0) : data.errors.indexOf(0.1);
    const moreNovel = share >= 0 && share <= 1 ? data.shares.findLastIndex((_, at) => at < 2 || data.shares[at - 1] < share) : 0;
    const errorAt = position(data.errors, error, stricter, `a tolerated error of ${named(state.error)}`);
    const shareAt = position(data.shares, share, moreNovel, `a novel share of ${named(state.novel)}`);
    const names = ranks.map((each) => each.name);
    const rankAt = position(names, state.rank, usualRank(ranks, shareAt, errorAt), `the rank “${state.rank}”`);
    const pickedAt = position(data.readSets[readSetAt].runs.map((run) => run.name), state.classifier, -1, `the classifier “${state.classifier}”`);
    return { readSetAt, rankAt, errorAt, shareAt, pickedAt, unmet };
  }

  function showSwitches({ readSetAt, rankAt, errorAt, shareAt, unmet }) {
    const group = (key, label, chosen, options) => {
      const buttons = options.map(([text, changes], at) => button(`${key}-${at}`, text, at === chosen, changes, ""));
      return make("div", "tb-switch", make("span", "", label), Object.assign(make("div", "", ...buttons), { role: "group", ariaLabel: label }));
    };
    const { ranks } = data.readSets[readSetAt];
    const { name: rank, novel } = ranks[rankAt];
    const here = novel === undefined ? "as here" : `as here (${Math.round(novel * 100)}%)`;
    const readSets = data.readSets.map((each) => [each.label, { ...each.view, rank }]);
    part("questions").replaceChildren(
      group("rank", "Rank", rankAt, ranks.map((each) => [each.name, { rank: each.name }])),
      group("error", "Wrong names tolerated", errorAt, data.errors.map((error) => [exact(error), { error, rank }])),
      group("novel", "Novel queries expected", shareAt, data.shares.map((share) => [share === null ? here : exact(share), { novel: share ?? "here", rank }])),
      ...(readSets.length > 1 ? [group("reads", "Reads", readSetAt, readSets)] : []),
    );
    part("unmet").hidden = !unmet.length;
    part("unmet").firstElementChild.textContent = unmet.join(", or ");
  }

  function show(state) {
    const asked = question(state);
    showSwitches(asked);
    const readSet = data.readSets[asked.readSetAt];
    const [rank, tolerated] = [readSet.ranks[asked.rankAt], data.errors[asked.errorAt]];
    const answer = rank.answers[asked.shareAt];
    part("details").hidden = Boolean(answer.problem);
    part("held-out").hidden = part("use").hidden = part("over").hidden = true;
    if (answer.problem) return verdict(false, "No answer", [answer.problem], "");

    const labels = document.querySelectorAll(".choose-names")[asked.readSetAt].content.children;
    const rows = answer.tables[asked.errorAt].map(([at, ...rule]) => {
      const [[threshold, error, named], [least, ...customary]] = [rule, answer.runs[at]];
      const label = () => labels[at].cloneNode(true);
      return { ...readSet.runs[at], at, label, reaches: rule.length > 0, threshold, error, named, over: error > tolerated, least, customary };
    });
    const chosen = rows.find((row) => row.at === asked.pickedAt) ?? rows[0];
    part("rows").replaceChildren(...rows.map((row) => tableRow(row, chosen, rank.name)));
    const goal = `at most ${exact(tolerated)} of ${rank.name} names wrong`;
    if (!rows[0].reaches) return showNoRule(asked, goal, answer.floor > tolerated);
    if (!chosen.reaches) {
      const best = button("best", "Show the best choice", null, { classifier: null });
      return verdict(false, `No rule for this classifier keeps ${goal}`, [chosen.label(), " ", best], "");
    }
    showRule(chosen, `${chosen === rows[0] ? "Best" : "Your"} choice for ${goal}`, readSet, rank);
    offerRule(chosen, readSet, rank, tolerated, data.shares[asked.shareAt]);
  }

  function verdict(good, status, words, basis) {
    part("answer").classList.toggle("choose-none", !good);
    part("status").textContent = status;
    part("verdict").replaceChildren(...words);
    part("basis").textContent = basis;
  }

  function showNoRule({ readSetAt, shareAt, errorAt }, goal, tooFewGenera) {
    const lowest = data.readSets[readSetAt].ranks.findLast((rank) => hasRule(rank, shareAt, errorAt))?.name;
    const words = lowest
      ? ["The lowest rank at which a rule does is ", button("lowest", lowest, null, { rank: lowest, classifier: null })]
      : ["No rule does so at any other rank either."];
    const basis = tooFewGenera ? "These genera are too few to support so low an error, even with no wrong name." : "";
    verdict(false, `No rule keeps ${goal}`, words, basis);
  }

  function showRule(run, status, readSet, rank) {
    const rule = run.threshold === null ? " as it is" : ` with ${cutOff(run.score, run.threshold)}`;
    const basis = `Chosen on ${count(rank.genera[0])} genera and measured on ${count(rank.genera[1])} others.`;
    verdict(!run.over, status, [run.label(), rule], basis);
    part("held-out").hidden = false;
    part("over").hidden = !run.over;
    const widths = [run.named * (1 - run.error), run.named * run.error];
    [...part("bar").children].forEach((bar, at) => (bar.style.width = percent(widths[at])));
    const figures = part("figures").children;
    [percent(run.named), percent(run.error), run.time, run.memory].forEach((text, at) => (figures[at].lastElementChild.textContent = text));
    figures[2].firstElementChild.textContent = run.on ? `for ${count(readSet.queries)} queries, ${run.on}` : "time";
  }

  function offerRule(run, readSet, rank, tolerated, share) {
    part("use").hidden = false;
    part("whose").textContent = run.name;
    const novel = share === null ? "" : ` --novel-share ${share}`;
    part("command").textContent =
      `taxbench recommend ${readSet.options} --rank ${rank.option} --max-error ${tolerated}${novel} --pick ${run.option} --save rules.toml`;
    const keep = run.threshold === null ? "always" : cutOff(run.score, run.threshold).replace("≥", ">=").replace("%", "");
    const promise = `# At most ${exact(tolerated)} of these names should be wrong. On held-out genera, ${percent(run.error)} were.`;
    const rules = `${run.file}\n${promise}\n[keep]\n${JSON.stringify(rank.name)} = "${keep}"\n`;
    part("file").href = `data:application/toml;charset=utf-8,${encodeURIComponent(rules)}`;
  }

  function ruleCells(run, chosen, rank) {
    if (!run.reaches) {
      const least = run.least < 0.5 ? `it has one if you tolerate ${percent(run.least)}` : "";
      return [Object.assign(make("td", "", "no rule", make("small", "", least)), { colSpan: 3 })];
    }
    const bar = make("span", "tb-bar", make("i", ""));
    bar.firstChild.style.width = percent(run.named);
    const pick = button(`pick-${run.at}`, cutOff(run.score, run.threshold), run === chosen, { classifier: run.name, rank });
    pick.ariaLabel = `Use ${run.name} with ${pick.textContent}`;
    return [
      make("td", "", pick),
      make("td", "tb-score", make("b", "", percent(run.named)), bar),
      make("td", run.over ? "tb-number choose-over" : "tb-number", percent(run.error), make("small", "", run.over ? "over the target" : "")),
    ];
  }

  function tableRow(run, chosen, rank) {
    const cell = (text, small = "") => make("td", "tb-number", text, make("small", "", small));
    const [threshold, error, named] = run.customary;
    return make(
      "tr",
      run.reaches ? "" : "choose-short",
      Object.assign(make("th", "", run.label()), { scope: "row" }),
      ...ruleCells(run, chosen, rank),
      cell(`${percent(named)}, ${percent(error)}`, cutOff(run.score, threshold)),
      cell(run.time, run.on),
      cell(run.memory),
    );
  }

  taxbench.follow(async (state) => {
    const readSet = data.readSets[closestReadSet(state)];
    if (readSet.ranks) return show(state);
    readSet.ranks = await taxbench.load(readSet.path);
    const focused = document.activeElement.id;
    taxbench.set({}, { replace: true }); // The address may have changed meanwhile.
    document.getElementById(focused)?.focus();
  });
})();
