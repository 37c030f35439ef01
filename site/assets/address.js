// The reader's choices stand in the address, as in #rank=genus&reads=short, so that any view can be linked to.
// Links carry them from page to page, and a page's script reads and follows them through `taxbench`.
window.taxbench = (() => {
  const root = new URL("..", document.currentScript.src);
  const shown = JSON.parse(document.currentScript.dataset.view); // what this page's path has already chosen
  const IN_PATHS = ["reads", "alphabet", "rank", "setting"];
  const CARRIED = [...IN_PATHS, "sort", "novel"];
  const versions = new Map(); // for a benchmark's page, what each page of its tab shows
  const followers = [];
  const written = new WeakMap(); // each link's address before any choice was added to it
  const loading = new Map();

  const pathOf = (url) => url.pathname.slice(root.pathname.length).replace(/(\.html)?$/, "").replace(/(^|\/)$/, "$1index");
  const here = pathOf(location);
  const filter = (choices, keep) => Object.fromEntries(Object.entries(choices).filter(([key, value]) => keep(key, value)));
  const parse = (hash) =>
    hash.includes("=") ? Object.fromEntries(new URLSearchParams(hash.slice(1))) : hash.length > 1 ? { at: hash.slice(1) } : {};
  const state = () => ({ ...shown, ...parse(location.hash) });

  // A path's own choices are left out, and a heading alone is an ordinary anchor.
  function hash(choices, implied = {}) {
    const rest = filter(choices, (key, value) => value !== null && value !== undefined && value !== implied[key]);
    return Object.keys(rest).join() === "at" ? rest.at : String(new URLSearchParams(rest));
  }

  // The number of the view that meets the most choices, and then is most like the usual one. Reads count most.
  function closest(views, choices, usual) {
    const wanted = { ...usual, ...choices };
    const keys = [...new Set([...IN_PATHS, ...Object.keys(usual)])];
    const score = (view) => keys.reduce((sum, key) => sum * 4 + 2 * (view[key] === wanted[key]) + (view[key] === usual[key]), 0);
    const scores = views.map(score);
    return scores.indexOf(Math.max(...scores));
  }

  // The page of the same tab that is closest to the choices.
  function nearest(path, choices) {
    const pages = versions.get(path) ?? { [path]: {} };
    return Object.keys(pages)[closest(Object.values(pages), choices, pages[path])];
  }

  function address(path, choices) {
    const url = new URL(`${path}.html`, root);
    url.hash = hash(choices, versions.get(path)?.[path]);
    return url.href;
  }

  // A link keeps what its own address chooses. With data-follow, it leads to the reader's version of its page,
  // and that attribute may hold choices of the link's own.
  function carry(link) {
    if (link.closest(".md-search-result__list, .md-skip") || link.hasAttribute("download")) return;
    if (written.get(link)?.now !== link.href) written.set(link, { first: link.href });
    const url = new URL(written.get(link).first);
    if (!url.href.startsWith(root.href) || !url.pathname.endsWith(".html")) return;
    const path = pathOf(url);
    const sameTab = path === here || here in (versions.get(path) ?? {});
    const kept = filter(state(), (key) => (sameTab ? key !== "at" : CARRIED.includes(key)));
    const choices = { ...kept, ...JSON.parse(link.dataset.follow || "{}"), ...parse(url.hash) };
    link.href = link.hasAttribute("data-follow")
      ? address(nearest(path, choices), choices)
      : address(path, { ...choices, ...versions.get(path)?.[path] });
    written.get(link).now = link.href;
  }

  function refresh() {
    const choices = state();
    const better = nearest(here, choices);
    if (better !== here) return location.replace(address(better, choices));
    followers.forEach((follower) => follower(choices));
    document.querySelectorAll("a[href]").forEach(carry);
  }

  function arrive() {
    refresh();
    if (location.hash.includes("at=")) document.getElementById(state().at)?.scrollIntoView();
  }

  addEventListener("DOMContentLoaded", arrive);
  addEventListener("hashchange", arrive);
  // Links that a script adds later are caught as they are used.
  for (const type of ["pointerdown", "focusin", "click"])
    addEventListener(type, ({ target }) => target.closest?.("a[href]") && carry(target.closest("a[href]")), true);

  return {
    root: root.href,
    shown,
    state,
    closest,

    // Change some choices; null removes one. With `replace`, as for a slider, Back skips this step.
    set(changes, { replace = false } = {}) {
      const url = new URL(location.href);
      url.hash = hash({ ...state(), at: null, ...changes }, shown);
      if (url.href !== location.href) history[replace ? "replaceState" : "pushState"](null, "", url);
      refresh();
    },

    // Call `follower` with the choices now, and whenever they change.
    follow(follower) {
      followers.push(follower);
      follower(state());
    },

    // The value of a file from Site.data. It is a script, because a page on disk may not fetch.
    load(path) {
      if (!loading.has(path)) {
        const script = Object.assign(document.createElement("script"), { src: new URL(path, root) });
        const loaded = new Promise((resolve, reject) => {
          script.onload = () => resolve(script.value);
          script.onerror = () => loading.delete(path) && reject(new Error(`${path} could not be loaded.`));
        });
        loading.set(path, loaded);
        document.head.append(script);
      }
      return loading.get(path);
    },

    addRoutes: (tabs) => tabs.forEach((pages) => Object.keys(pages).forEach((path) => versions.set(path, pages))),
  };
})();
