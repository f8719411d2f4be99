// Sends the chosen files to one upload, in batches: a card holds more than a request takes.
(() => {
  const BATCH_FILES = 50;
  const BATCH_BYTES = 64 * 2 ** 20;
  const ids = ["upload", "drop", "chosen", "clear", "sent", "problem", "send"];
  const [form, drop, chosen, clear, sent, problem, button] = ids.map((id) => document.getElementById(id));
  const waiting = [];
  let uploadId;

  function choose(files) {
    for (const file of files) if (!file.name.startsWith(".")) waiting.push(file);
    const bytes = waiting.reduce((sum, file) => sum + file.size, 0);
    const size = bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
    const what = waiting.length === 1 ? waiting[0].name : `${waiting.length.toLocaleString()} files`;
    chosen.textContent = waiting.length ? `${what}, ${size}` : "";
    clear.hidden = !waiting.length;
  }

  async function filesIn(entry) {
    if (entry.isFile) return [await new Promise((found, failed) => entry.file(found, failed))];
    if (entry.name.startsWith(".")) return [];
    const reader = entry.createReader();
    const files = [];
    // A folder gives its entries a hundred at a time.
    for (let some; (some = await new Promise((found, failed) => reader.readEntries(found, failed))).length; ) {
      files.push(...(await Promise.all(some.map(filesIn))).flat());
    }
    return files;
  }

  function nextBatch() {
    let bytes = 0;
    return waiting.slice(0, BATCH_FILES).filter((file, index) => (bytes += file.size) <= BATCH_BYTES || !index);
  }

  async function send(files) {
    const body = uploadId ? new FormData() : new FormData(form);
    const headers = { "X-CSRFToken": form.elements.csrfmiddlewaretoken.value };
    body.delete("file");
    files.forEach((file) => body.append("file", file, file.name));
    const url = uploadId ? `${form.dataset.api}${uploadId}/files/` : form.dataset.api;
    const response = await fetch(url, { method: "POST", body, headers });
    const answer = await response.json().catch(() => ({ detail: `The server answered ${response.status}.` }));
    if (!response.ok) throw new Error(Object.values(answer).flat().join(" "));
    uploadId = answer.id;
  }

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    button.disabled = problem.hidden = clear.hidden = true;
    Object.assign(sent, { max: waiting.length, value: 0, hidden: false });
    try {
      if (!waiting.length) throw new Error("Choose at least one file.");
      while (waiting.length) {
        const batch = nextBatch();
        await send(batch);
        waiting.splice(0, batch.length);
        sent.value += batch.length;
      }
      location.href = `${form.dataset.pages}${uploadId}/`;
    } catch (error) {
      const rest = uploadId ? ` The first files arrived. Press Upload to send the other ${waiting.length}.` : "";
      problem.textContent = error.message + rest;
      button.disabled = problem.hidden = false;
      sent.hidden = true;
      choose([]);
    }
  });

  clear.addEventListener("click", () => {
    waiting.length = 0;
    choose([]);
  });
  form.addEventListener("change", ({ target }) => {
    if (target.type !== "file") return;
    choose(target.files);
    target.value = "";
  });
  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    drop.classList.add("over");
  });
  document.addEventListener("dragleave", () => drop.classList.remove("over"));
  document.addEventListener("drop", async (event) => {
    event.preventDefault();
    drop.classList.remove("over");
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    const found = items.map((item) => (item.webkitGetAsEntry() ? filesIn(item.webkitGetAsEntry()) : [item.getAsFile()]));
    choose((await Promise.all(found)).flat());
  });
  addEventListener("beforeunload", (event) => button.disabled && waiting.length && event.preventDefault());
})();
