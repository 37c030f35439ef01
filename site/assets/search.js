// Taxa in the search results. They are too many for Material's index, so they load by their first letter.
(() => {
  const MOST = 8;
  const box = document.querySelector(".md-search__input");
  const list = Object.assign(document.createElement("ol"), { className: "tb-taxa", role: "presentation" });
  const initials = document.querySelector("[data-initials]").dataset.initials;
  const initial = (text) => (/^[a-z]/.test(text) ? text[0] : "_");
  const make = (tag, className, ...children) => {
    const element = Object.assign(document.createElement(tag), { className });
    element.append(...children);
    return element;
  };

  function item([name, about, address]) {
    const article = make("article", "md-search-result__article md-typeset", make("h1", "", name), make("p", "", about));
    const link = Object.assign(make("a", "md-search-result__link", article), { href: taxbench.root + address, tabIndex: -1 });
    link.dataset.follow = ""; // to the reads that the reader has chosen
    return make("li", "md-search-result__item", link);
  }

  // A taxon is found by the start of its name, or as one whole word: a species finds its genus.
  async function search() {
    const typed = box.value;
    const query = typed.trim().toLowerCase();
    const words = query.length < 3 ? [] : query.split(/[\s;,]+/);
    const letters = [...new Set(words.map(initial))].filter((letter) => initials.includes(letter));
    const taxa = (await Promise.all(letters.map((letter) => taxbench.load(`search/taxa-${letter}.js`)))).flat();
    const whole = ([name]) => name.toLowerCase() === query || words.includes(name.toLowerCase());
    const begun = (taxon) => !whole(taxon) && taxon[0].toLowerCase().startsWith(query);
    if (typed === box.value) list.replaceChildren(...[...taxa.filter(whole), ...taxa.filter(begun)].slice(0, MOST).map(item));
  }

  document.querySelector(".md-search-result__meta").after(list);
  box.addEventListener("input", search);
  box.form.addEventListener("reset", () => list.replaceChildren());
})();
