// The SQL page. The engine loads only when the reader asks, and a query from a link never runs by itself.
(() => {
  const form = document.getElementById("sql");
  const { query, example, run, share } = form.elements;
  const [status, table, download] = ["status", "result", "csv"].map((id) => document.getElementById(`sql-${id}`));
  const engine = JSON.parse(form.dataset.engine);
  const SHOWN_ROWS = 500;
  const NUMBER = /^-?\d+(\.\d+)?(e[+-]?\d+)?$/;
  let opened;

  function say(text, failed = false) {
    status.textContent = text;
    status.className = failed ? "tb-warning" : "";
  }

  async function fetched(path, integrity = "") {
    const url = new URL(path, taxbench.root);
    const response = await fetch(url, { integrity, referrerPolicy: "no-referrer" }).catch(() => null);
    if (!response?.ok) throw new Error(`${url} could not be loaded${integrity && ", or its checksum is wrong"}.`);
    return response.arrayBuffer();
  }

  async function open() {
    const part = (name) => fetched(engine.folder + name, engine.checksums[name]);
    const blob = (type, ...parts) => URL.createObjectURL(new Blob(parts, { type }));
    const [client, worker, wasm, summary] = await Promise.all([
      part("duckdb-browser.cjs"), part("duckdb-browser-eh.worker.js"), part("duckdb-eh.wasm"), fetched("downloads/summary.duckdb"),
    ]);
    // Results come back as CSV, so the client's one dependency, Apache Arrow, is never called.
    const { default: duckdb } = await import(
      blob("text/javascript", "const module = {}, require = () => ({});\n", client, "\nexport default module.exports;")
    );
    const db = new duckdb.AsyncDuckDB(new duckdb.VoidLogger(), new Worker(blob("text/javascript", worker)));
    await db.instantiate(blob("application/wasm", wasm));
    await db.registerFileBuffer("summary.duckdb", new Uint8Array(summary));
    const connection = await db.connectInternal();
    await db.runQuery(connection, `
      ATTACH 'summary.duckdb' AS summary (READ_ONLY); USE summary;
      SET autoinstall_known_extensions = false; SET autoload_known_extensions = false;
      SET allowed_paths = ['result.csv']; SET enable_external_access = false; SET lock_configuration = true`);
    return async (sql) => {
      await db.registerFileBuffer("result.csv", new Uint8Array());
      const text = `'${sql.replaceAll("'", "''")}'`;
      await db.runQuery(connection, `COPY (FROM query(${text})) TO 'result.csv' (FORCE_QUOTE *, USE_TMP_FILE false)`);
      return parse(new TextDecoder().decode(await db.copyFileToBuffer("result.csv")));
    };
  }

  function parse(csv) {
    const rows = [[]];
    for (const [, quoted, bare, end] of csv.matchAll(/(?:"([^"]*(?:""[^"]*)*)"|([^,\n]*))([,\n])/g)) {
      rows.at(-1).push(quoted?.replaceAll('""', '"') ?? bare);
      if (end === "\n") rows.push([]);
    }
    return rows.slice(0, -1);
  }

  function cell(tag, text, numeric) {
    const rounded = numeric && tag === "td" && /\.\d{5}/.test(text) ? String(+(+text).toPrecision(5)) : text;
    return Object.assign(document.createElement(tag), { textContent: rounded, className: numeric ? "tb-number" : "" });
  }

  function show([header, ...rows]) {
    const shown = rows.slice(0, SHOWN_ROWS);
    const numeric = header.map((_, column) => shown.every((row) => !row[column] || NUMBER.test(row[column])));
    const fill = (section, tag, row) => section.insertRow().append(...row.map((text, column) => cell(tag, text, numeric[column])));
    fill(table.createTHead(), "th", header);
    const body = table.createTBody();
    shown.forEach((row) => fill(body, "td", row));
    say(`${rows.length.toLocaleString("en")} row${rows.length === 1 ? "" : "s"}${rows.length > SHOWN_ROWS ? `. The first ${SHOWN_ROWS} are shown; the CSV has all` : ""}.`);
  }

  // A spreadsheet would run text that starts like a formula; an apostrophe keeps it text.
  function offer(rows) {
    const field = (text) => (!text || NUMBER.test(text) ? text : `"${text.replace(/^[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"`);
    URL.revokeObjectURL(download.href);
    download.href = URL.createObjectURL(new Blob(rows.map((row) => `${row.map(field)}\n`), { type: "text/csv" }));
    download.hidden = false;
  }

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    taxbench.set({ sql: query.value });
    if (location.protocol === "file:")
      return say("A page on disk may not read the database. Run “taxbench site serve”, or open downloads/summary.duckdb in DuckDB.", true);
    run.disabled = download.hidden = true;
    table.replaceChildren();
    try {
      say(opened ? "Running…" : "Loading DuckDB…");
      opened ??= await open();
      run.textContent = "Run";
      const rows = await opened(query.value);
      show(rows);
      offer(rows);
    } catch (error) {
      say(error.message.split("\n\nLINE 1: COPY")[0], true);
    } finally {
      run.disabled = false;
    }
  });

  share.addEventListener("click", async () => {
    taxbench.set({ sql: query.value });
    try {
      await navigator.clipboard.writeText(location.href);
      say("The link is copied.");
    } catch {
      say("The link is in the address bar.");
    }
  });

  example.addEventListener("change", () => example.value && taxbench.set({ sql: example.value }));
  query.addEventListener("input", () => (example.value = ""));
  taxbench.follow(({ sql = query.defaultValue }) => {
    if (sql !== query.value) {
      table.replaceChildren();
      download.hidden = true;
      say("");
    }
    query.value = sql;
    example.value = [...example.options].some((option) => option.value === sql) ? sql : "";
  });
})();
