// Keeps the console's page current, and keeps a slip of the hand from losing a note or giving an order.

// Reloading the answer to a form then only shows the console.
history.replaceState(null, "", location.href);

// The second half of a double click may land on the next page's button.
document.addEventListener("click", (click) => {
  if (click.detail > 1 && click.target.closest("button")) click.preventDefault();
});

const note = document.getElementById("note");

// A draft outlives every order and restart, until the server says that it has taken the form that sent it.
function keepDraft() {
  const key = "note for " + note.dataset.session;
  const taken = new URLSearchParams(location.search).get("taken");
  if (taken && taken === sessionStorage.getItem("note sent")) {
    sessionStorage.removeItem(key);
    sessionStorage.removeItem("note sent");
  }
  note.value ||= sessionStorage.getItem(key) || "";
  note.addEventListener("input", () => {
    sessionStorage.setItem(key, note.value);
    checkNote();
  });
  note.form.addEventListener("submit", () => sessionStorage.setItem("note sent", note.form.once.value));
}

function checkNote() {
  const over = [...note.value].length - Number(note.dataset.most);
  const closed = document.getElementById("closed").textContent !== "";
  const excess = over > 0 ? `This note is ${over} characters too long. Shorten it, or add it in parts.` : "";
  const unstored = closed && note.value ? "This note was not stored. Copy it from here." : "";
  document.getElementById("trouble").textContent = unstored || excess;
  note.readOnly = closed;
  note.hidden = closed && !note.value;
  note.form.querySelector("button").hidden = closed;
  note.form.querySelector("button").disabled = over > 0 || document.body.classList.contains("stale");
}

// Swaps in those `live` parts that have changed, so that what is being typed or pressed is not disturbed.
async function refresh() {
  const text = await fetch(location.href, { signal: AbortSignal.timeout(4000) })
    .then((reply) => reply.ok && reply.text(), () => false).catch(() => false);
  document.body.classList.toggle("stale", !text);
  for (const part of new DOMParser().parseFromString(text || "", "text/html").querySelectorAll(".live")) {
    const shown = document.getElementById(part.id);
    if (!shown.isEqualNode(part)) shown.replaceWith(part);
  }
  checkNote();
  setTimeout(refresh, 1000);
}

if (note) {
  keepDraft();
  checkNote();
  setTimeout(refresh, 1000);
}
