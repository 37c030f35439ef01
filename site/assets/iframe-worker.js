// Material's search worker, started only when the reader turns to the search box.
// Browsers refuse workers on file:// pages, so there it runs in a hidden frame that acts as one.
window.Worker = new Proxy(Worker, {
  construct(RealWorker, [url, options]) {
    if (!String(url).includes("workers/search")) return new RealWorker(url, options);
    const outside = new EventTarget();
    const answer = (data) => outside.dispatchEvent(new MessageEvent("message", { data }));

    function inWorker() {
      const worker = new RealWorker(url);
      worker.onmessage = ({ data }) => answer(data);
      return (data) => worker.postMessage(data);
    }

    async function inFrame() {
      const frame = Object.assign(document.createElement("iframe"), { hidden: true, title: "Search" });
      document.body.append(frame);
      const inside = Object.assign(frame.contentWindow, { postMessage: answer });
      const script = Object.assign(document.createElement("script"), { src: new URL(url, location.href) });
      await new Promise((onload) => inside.document.head.append(Object.assign(script, { onload })));
      return (data) => inside.dispatchEvent(new MessageEvent("message", { data }));
    }

    const box = document.querySelector(".md-search__input");
    const wanted = new Promise((resolve) => {
      if (document.activeElement === box) resolve();
      for (const type of ["focus", "input"]) box.addEventListener(type, resolve);
    });
    const started = wanted.then(location.protocol === "file:" ? inFrame : inWorker);
    return Object.assign(outside, { postMessage: (data) => started.then((send) => send(data)) });
  },
});
