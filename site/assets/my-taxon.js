// My taxon: shows the clade that the address names. reports/pages/my_taxon.py describes its files.
(() => {
  const part = (name) => document.getElementById(`taxon-${name}`);
  const { ranks, naming, files, name: fileStem } = JSON.parse(document.getElementById("taxon").dataset.index);
  const FEW = Number(document.getElementById("taxon").dataset.few);
  const FIRST_CHILDREN = innerWidth < 700 ? 6 : 14;
  const classifiers = [...part("classifiers").content.children];
  const names = classifiers.map((each) => each.dataset.name);
  const shares = [...part("results").querySelectorAll(".tb-shares-key span")];
  const filter = part("children").querySelector("input");
  const more = part("children").querySelector(".tb-button");

  const count = (number) => number.toLocaleString("en");
  const queries = (number) => `${count(number)} ${number === 1 ? "query" : "queries"}`;
  const percent = (some, all) => (all ? `${((100 * some) / all).toFixed(1)}%` : "–");
  const listed = (words) => new Intl.ListFormat("en-GB").format(words);
  const mostAccurate = (rows) => rows.filter((row) => !row.silent && row.correct && row.correct === rows[0].correct);
  const leaders = (rows) => (rows.length > 2 ? `${rows.length} classifiers` : listed(rows.map((row) => row.name)));

  function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }
  const small = (text) => element("small", {}, text);
  const heading = (...children) => element("th", { scope: "row" }, ...children);
  const numberCell = (...children) => element("td", { className: "tb-number" }, ...children);
  const shareCell = (some, all) => numberCell(percent(some, all), small(all ? `${count(some)} of ${count(all)}` : ""));
  const badge = (text) => [...part("badges").content.children].find((each) => each.textContent === text).cloneNode(true);

  function link(lineage, text) {
    const choices = new URLSearchParams(location.hash.includes("=") ? location.hash.slice(1) : "");
    choices.set("taxon", lineage);
    return element("a", { href: `#${choices}` }, text);
  }

  function fill(section, rows) {
    section.hidden = !rows.length;
    section.querySelector("tbody").replaceChildren(...rows);
  }

  const fileOf = (lineage) => taxbench.load(files.findLast(([first]) => first <= lineage)[1]);

  // The clades directly under a lineage. Each has its results from its own rank down.
  async function childrenOf(lineage) {
    const { clades, counts } = await fileOf(lineage);
    const width = 2 + 4 * names.length;
    const found = [];
    let row = 0;
    for (const [parent, name, depth, scoredRanks] of clades) {
      if (parent === lineage) {
        const results = Array.from({ length: scoredRanks }, (_, at) => counts.slice((row + at) * width, (row + at + 1) * width));
        found.push({ lineage: parent ? `${parent};${name}` : name, name, depth, results });
      }
      row += scoredRanks;
    }
    return found.sort((a, b) => b.results[0][0] - a.results[0][0]);
  }

  // The clade, or else the nearest above it that this read set has.
  async function nearest(lineage) {
    if (!lineage) return { lineage, name: "", depth: -1 };
    const above = [...lineage.matchAll(/;|^/g)].map((each) => lineage.slice(0, each.index)).reverse();
    for (const parent of above) {
      const clade = (await childrenOf(parent)).find((each) => `${lineage};`.startsWith(`${each.lineage};`));
      if (clade) return clade;
    }
    return nearest("");
  }

  function showPath(clade) {
    const steps = clade.lineage.slice(0, -clade.name.length).split(";").slice(0, -1);
    const links = steps.map((step, at) => link(steps.slice(0, at + 1).join(";"), step));
    part("path").replaceChildren(...(clade.lineage ? [link("", "All clades"), ...links] : []));
    part("name").replaceChildren(clade.name || "All clades", " ", small(ranks[clade.depth] ?? ""));
  }

  // The ranks at which a clade has queries, as depths.
  const depthsOf = (clade) => (clade.lineage ? clade.results.map((_, at) => clade.depth + at) : ranks.map((_, at) => at));

  function showRanks(clade, depth) {
    const focused = part("ranks").contains(document.activeElement);
    const buttons = depthsOf(clade).map((each) =>
      element("button", { type: "button", ariaPressed: each === depth, onclick: () => taxbench.set({ rank: ranks[each] }) }, ranks[each]),
    );
    part("ranks").replaceChildren(...buttons);
    taxbench.reveal(part("ranks"));
    if (focused) buttons[depthsOf(clade).indexOf(depth)].focus();
  }

  // Each classifier's counts, the most accurate first. One that names nothing at this rank comes last.
  function standings(clade, depth) {
    const [all, known, ...counts] = clade.results[depth - clade.depth];
    const rows = names.map((name, number) => {
      const [correct, named, rightNames, knownCorrect] = counts.slice(4 * number, 4 * number + 4);
      const wrongNames = named - rightNames;
      const outcomes = [rightNames, correct - rightNames, all - correct - wrongNames, wrongNames];
      return { name, number, correct, knownCorrect, outcomes, silent: !naming[depth].includes(number) };
    });
    rows.sort((a, b) => a.silent - b.silent || b.correct - a.correct || b.outcomes[0] - a.outcomes[0]);
    return { all, known, rows };
  }

  function bar(outcomes) {
    const told = outcomes.map((each, at) => `${shares[at].textContent}: ${count(each)}`).join(", ");
    const pieces = outcomes.map((each) => element("i", { style: `flex:${each}` }));
    return element("span", { className: "tb-shares", role: "img", title: told, ariaLabel: told }, ...pieces);
  }

  function verdict({ all, known, rows }, rank) {
    const size = `${queries(all)} at ${rank}: ${count(known)} known and ${count(all - known)} novel.`;
    const [first] = rows;
    if (first.silent) return `${size} No classifier gives a name at this rank.`;
    if (!first.correct) return `${size} No classifier gets any of them right.`;
    const best = mostAccurate(rows);
    const result = `${leaders(best)} ${best.length > 1 ? "are" : "is"} the most accurate here, at ${percent(first.correct, all)}.`;
    const unnamed = first.outcomes[1] > first.outcomes[0] ? " That is mostly for rightly leaving novel queries unnamed." : "";
    return `${size} ${result}${unnamed}`;
  }

  // A spreadsheet would run text that starts like a formula; an apostrophe keeps it text.
  const field = (value) => (typeof value === "string" ? `"${value.replace(/^[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"` : value);

  function offerCsv(clade, rank, { all, known, rows }) {
    const outcomes = shares.map((each) => each.textContent.replaceAll(" ", "_"));
    const lines = [
      ["lineage", "rank", "classifier", "queries", "correct", "known_queries", "known_correct", ...outcomes],
      ...rows.map((row) => [clade.lineage, rank, row.name, all, row.correct, known, row.knownCorrect, ...row.outcomes]),
    ];
    const text = lines.map((line) => `${line.map(field).join(",")}\n`).join("");
    part("csv").href = `data:text/csv;charset=utf-8,${encodeURIComponent(text)}`;
    part("csv").download = `${fileStem}-${clade.name}-${rank}.csv`.toLowerCase().replace(/[^\w.]+/g, "-");
  }

  function showResults(clade, depth) {
    const found = clade.lineage ? standings(clade, depth) : { all: 0, known: 0, rows: [] };
    const { all, known, rows } = found;
    part("verdict").textContent = all
      ? verdict(found, ranks[depth])
      : "The best classifier overall need not be the best for your taxon. Pick a clade to go down, or search for its name.";
    part("small").hidden = !all || all >= FEW;
    part("small").textContent = `A small clade: with only ${queries(all)}, this order may well be chance. Go by the clade above it.`;
    const line = (row) =>
      element(
        "tr",
        {},
        heading(classifiers[row.number].cloneNode(true), " ", row.silent ? badge("names nothing") : "", bar(row.outcomes)),
        shareCell(row.correct, all),
        shareCell(row.knownCorrect, known),
        shareCell(row.correct - row.knownCorrect, all - known),
      );
    fill(part("results"), rows.map(line));
    offerCsv(clade, ranks[depth], found);
  }

  function showChildren(clade, depth, everyOne = false) {
    const scored = Math.max(depth, clade.depth + 1);
    const wanted = filter.value.trim().toLowerCase().replaceAll("_", " ");
    const matching = clade.children.filter(({ name }) => name.toLowerCase().replaceAll("_", " ").includes(wanted));
    const line = (child) => {
      const { all, rows } = child.results[scored - child.depth] ? standings(child, scored) : { all: 0, rows: [] };
      const best = mostAccurate(rows);
      return element(
        "tr",
        { className: all < FEW ? "tb-taxon-small" : "" },
        heading(link(child.lineage, child.name), " ", all < FEW ? badge("small") : ""),
        numberCell(count(all)),
        element("td", {}, ...(best.length ? [leaders(best), small(percent(best[0].correct, all))] : ["–"])),
      );
    };
    fill(part("children"), (everyOne ? matching : matching.slice(0, FIRST_CHILDREN)).map(line));
    part("children").hidden = !clade.children.length;
    part("children").querySelector("h3").textContent = `By ${ranks[clade.depth + 1]}, scored at ${ranks[scored]}`;
    filter.hidden = clade.children.length <= FIRST_CHILDREN;
    filter.oninput = () => showChildren(clade, depth);
    more.hidden = everyOne || matching.length <= FIRST_CHILDREN;
    more.textContent = `Show all ${count(matching.length)}`;
    more.onclick = () => showChildren(clade, depth, true);
  }

  function showConfusions(clade, depth) {
    const line = ([, truth, called, inReference, by]) =>
      element(
        "tr",
        {},
        heading(truth, small(inReference ? "in the reference" : "not in the reference")),
        element("td", {}, called),
        element("td", {}, by.sort((a, b) => b[1] - a[1]).map(([number, size]) => `${names[number]}\u00a0(${count(size)})`).join(", ")),
      );
    fill(part("confusions"), JSON.parse(clade.confusions).filter(([rank]) => rank === ranks[depth]).map(line));
  }

  let latest, shownLineage;

  async function show(choices) {
    latest = choices;
    const asked = choices.taxon ?? "";
    const clade = await nearest(asked);
    clade.children = await childrenOf(clade.lineage);
    clade.confusions = new Map((await fileOf(clade.lineage)).confusions).get(clade.lineage) ?? "[]";
    if (choices !== latest) return;
    const depths = depthsOf(clade);
    const wanted = ranks.includes(choices.rank) ? ranks.indexOf(choices.rank) : ranks.length;
    const depth = Math.min(Math.max(wanted, depths[0]), depths.at(-1));
    const problems = [
      clade.lineage !== asked && `These reads have no queries of ${asked.split(";").at(-1)}, so this is the nearest clade above it.`,
      choices.rank && choices.rank !== ranks[depth] && `This clade is not scored at ${choices.rank}, so ${ranks[depth]} is shown.`,
    ].filter(Boolean);
    tell(problems.join(" "));
    const moved = shownLineage !== undefined && shownLineage !== clade.lineage;
    shownLineage = clade.lineage;
    if (moved) filter.value = "";
    showPath(clade);
    showRanks(clade, depth);
    showResults(clade, depth);
    showChildren(clade, depth);
    showConfusions(clade, depth);
    if (moved) part("name").focus();
  }

  function tell(problem) {
    part("problem").textContent = problem;
    part("problem").hidden = !problem;
  }

  taxbench.follow((choices) => show(choices).catch((error) => tell(error.message)));
})();
