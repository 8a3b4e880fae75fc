const $ = id => document.getElementById(id);
const choices = $("choices");
const create = (tag, properties, ...children) => {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
};

async function call(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new Error("The server does not answer, or the file has changed since you chose it.");
  });
  if (!response.ok) throw new Error((await response.json()).detail);
  return response;
}

$("paste").onsubmit = async event => {
  event.preventDefault();
  const body = JSON.stringify({ text: $("review").value ||= $("review").placeholder });
  $("refusal").textContent = "";
  try {
    const headers = { "Content-Type": "application/json" };
    const html = await (await call("explain", { method: "POST", headers, body })).text();
    const page = new DOMParser().parseFromString(html, "text/html");
    $("highlighted").replaceChildren(page.getElementById("answer"));
  } catch (error) {
    $("highlighted").replaceChildren();
    $("refusal").textContent = error.message;
  }
};

// The server deletes a file once it is analysed, so new choices send it again from here.
let file;
let attempt = new AbortController();

function forget() {
  attempt.abort();
  attempt = new AbortController();
  $("analysis").hidden = true;
  const { analysis } = sessionStorage;
  delete sessionStorage.analysis;
  return analysis && fetch(analysis, { method: "DELETE" }).catch(() => {});
}

async function analyse(chosen) {
  const forgotten = forget(), { signal } = attempt, { name } = file;
  $("columns").open = false;
  $("texts").replaceChildren();
  show({ name, stage: "sending" });
  await follow(name, signal, async () => {
    if (file.size > $("file").dataset.most) throw new Error("This file is too large. Split it.");
    await forgotten;
    const query = new URLSearchParams([["name", name], ...chosen.filter(([, value]) => value)]);
    const response = await call(`analyses?${query}`, { method: "POST", body: file, signal });
    sessionStorage.analysis = `analyses/${(await response.json()).id}`;
  }, chosen);
}

async function follow(name, signal, begin, chosen = []) {
  try {
    await begin?.();
    while (true) {
      const state = await (await call(sessionStorage.analysis, { signal })).json();
      if (show(state, chosen)) return;
      await new Promise(resume => setTimeout(resume, 300));
    }
  } catch (error) {
    if (!signal.aborted) show({ name, stage: "failed", error: error.message });
  }
}

/** Shows the server's state, and tells whether it is final. */
function show(state, chosen) {
  const finished = ["done", "failed"].includes(state.stage);
  $("analysis").hidden = false;
  $("name").textContent = state.name;
  $("remove").textContent = finished ? "Remove" : "Cancel";
  $("bar").hidden = finished;
  if (state.done < state.total) $("bar").value = state.done / state.total;
  else $("bar").removeAttribute("value");
  write("stage", describe(state));
  write("notes", state.notes?.join(" "));
  const question = state.asks && !file && "First drop the file again.";
  write("problem", [...state.warnings ?? [], state.error, question].filter(Boolean).join(" "));

  $("results").hidden = state.stage !== "done";
  for (const link of document.querySelectorAll("[data-file]")) {
    link.href = `${sessionStorage.analysis}/${link.dataset.file}`;
  }
  $("columns").hidden = !(file && state.columns);
  if (!$("columns").hidden) offer(state, chosen);
  return finished;
}

// A screen reader speaks a status again whenever it is written.
function write(id, text = "") {
  if ($(id).textContent !== text) $(id).textContent = text;
}

function describe({ stage, done, total, counts }) {
  const count = number => number.toLocaleString("en");
  if (stage === "sending") return "Sending the file…";
  if (stage === "waiting") return "Waiting for another file to finish…";
  if (stage === "failed") return "";
  if (stage === "done") {
    const rows = Object.values(counts).reduce((sum, each) => sum + each);
    return `Done: ${count(counts.ok ?? 0)} of ${count(rows)} rows analysed.`;
  }
  if (!total) return "Opening the file…";
  return done < total ? `Read ${count(done)} of ${count(total)}…` : "Writing the report…";
}

function offer({ columns, asks }, chosen) {
  if (!$("texts").hasChildNodes()) {
    const isChosen = (...pair) => chosen.some(([key, value]) => key === pair[0] && value === pair[1]);
    $("texts").append(...columns.map(([value, example]) => create("label", {},
      create("input", { type: "checkbox", name: "text", value, checked: isChosen("text", value) }),
      ` ${value} `, create("small", {}, example))));
    choices.querySelectorAll(".column").forEach(option => option.remove());
    for (const field of ["date", "rating", "by"]) {
      choices.elements[field].append(...columns.map(([value]) =>
        create("option", { value, className: "column", selected: isChosen(field, value) }, value)));
    }
    choices.querySelector(".asked")?.classList.remove("asked");
  }
  const asked = asks === "text" ? $("texts").parentElement : choices.elements[asks];
  if (asked && !asked.classList.contains("asked")) {
    asked.classList.add("asked");
    $("columns").open = true;
  }
}

function take(files) {
  if (files.length > 1) {
    forget();
    show({ name: `${files.length} files`, stage: "failed", error: "Drop one file at a time." });
  } else if (files.length) {
    [file] = files;
    choices.reset();
    analyse([]);
  }
}

$("file").onchange = ({ target }) => {
  take(target.files);
  target.value = ""; // So that the same file, once mended, can be chosen again.
};
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, event => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dragging", type === "dragover");
    if (type === "drop") take(event.dataTransfer.files);
  });
}
choices.onsubmit = event => {
  event.preventDefault();
  analyse([...new FormData(choices)]);
};
$("remove").onclick = forget;
if (sessionStorage.analysis) follow("Your last file", attempt.signal);
