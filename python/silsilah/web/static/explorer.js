// Every page works without this file. It adds name suggestions, zooming and copy buttons.
"use strict";

// Follows the ARIA combobox pattern. Names are set as text, never as markup.
function suggestNames(input) {
  const list = document.getElementById(input.getAttribute("aria-controls"));
  const selectedKey = input.form.elements.narrator;
  let active = -1;
  let timer;
  let pending;

  function activateOption(index) {
    active = index;
    [...list.children].forEach((option, i) => option.setAttribute("aria-selected", i === index));
    const option = list.children[index];
    if (option) {
      input.setAttribute("aria-activedescendant", option.id);
      option.scrollIntoView({ block: "nearest" });
    } else {
      input.removeAttribute("aria-activedescendant");
    }
  }

  function showSuggestions(suggestions) {
    list.replaceChildren(...suggestions.map((suggestion, index) => {
      const option = document.createElement("li");
      option.id = `suggestion-${index}`;
      option.setAttribute("role", "option");
      Object.assign(option.dataset, { key: suggestion.key, name: suggestion.name });
      option.appendChild(document.createElement("bdi")).textContent = suggestion.name;
      option.appendChild(document.createElement("small")).textContent = suggestion.note;
      return option;
    }));
    list.hidden = suggestions.length === 0;
    input.setAttribute("aria-expanded", !list.hidden);
    activateOption(-1);
  }

  function closeList() {
    clearTimeout(timer);
    pending?.abort();
    showSuggestions([]);
  }

  function selectOption(option) {
    input.value = option.dataset.name;
    selectedKey.value = option.dataset.key;
    closeList();
  }

  async function fetchSuggestions() {
    pending?.abort();
    pending = new AbortController();
    const query = new URLSearchParams(new FormData(input.form));
    try {
      const response = await fetch(`${input.dataset.source}?${query}`, { signal: pending.signal });
      showSuggestions(response.ok ? await response.json() : []);
    } catch {
      // A newer keystroke took over, or the server stopped; the form still submits.
    }
  }

  input.addEventListener("input", () => {
    selectedKey.value = "";
    clearTimeout(timer);
    timer = setTimeout(fetchSuggestions, 120);
  });
  input.addEventListener("keydown", (event) => {
    const count = list.children.length;
    if (event.key === "ArrowDown" && count) activateOption((active + 1) % count);
    else if (event.key === "ArrowUp" && count) activateOption((Math.max(active, 0) + count - 1) % count);
    else if (event.key === "Escape" && count) closeList();
    else {
      if (event.key === "Enter" && active >= 0) selectOption(list.children[active]);
      return;
    }
    event.preventDefault();
  });
  input.addEventListener("blur", closeList);
  list.addEventListener("mousedown", (event) => {
    event.preventDefault(); // keeps the focus in the field
    const option = event.target.closest("[role=option]");
    if (option) selectOption(option);
  });
}

document.querySelectorAll("[role=combobox]").forEach(suggestNames);

// The style sheet fits a figure to the page. Zooming gives it a width, and its frame then scrolls.
const ZOOM_STEP = 1.5;
const MAX_ZOOM = 4;

function enableZoom(figure) {
  const frame = figure.querySelector(".scroll");
  const drawing = frame.firstElementChild;
  const naturalWidth = Number(drawing.getAttribute("width"));
  const controls = figure.querySelector(".zoom");
  controls.hidden = false;
  controls.addEventListener("click", (event) => {
    const action = event.target.dataset.zoom;
    if (!action) return;
    const oldWidth = drawing.getBoundingClientRect().width;
    const factor = { in: ZOOM_STEP, out: 1 / ZOOM_STEP, fit: 0 }[action];
    const width = Math.min(oldWidth * factor, MAX_ZOOM * naturalWidth);
    const isFitted = width <= Math.min(frame.clientWidth, naturalWidth) + 1;
    const centerX = frame.scrollLeft + frame.clientWidth / 2;
    const top = frame.scrollTop;
    frame.classList.toggle("zoomed", !isFitted);
    drawing.style.width = isFitted ? "" : `${width}px`;
    frame.scrollTo((centerX * width) / oldWidth - frame.clientWidth / 2, (top * width) / oldWidth);
  });
}

document.querySelectorAll("figure").forEach(enableZoom);

for (const button of document.querySelectorAll("[data-copy]")) {
  const source = document.getElementById(button.dataset.copy);
  button.hidden = false;
  button.addEventListener("click", async () => {
    // The clipboard needs a secure context. Elsewhere the text stays selected, ready to copy.
    getSelection().selectAllChildren(source);
    try {
      await navigator.clipboard.writeText(source.textContent);
      button.textContent = button.dataset.done;
    } catch {
      // The selection remains.
    }
  });
}

// A pasted text cannot be reloaded by address, so its form is sent again until all is ready.
const pendingForm = document.querySelector("form[data-resend]");
if (pendingForm) {
  const timer = setTimeout(() => pendingForm.requestSubmit(), 1000 * pendingForm.dataset.resend);
  pendingForm.addEventListener("input", () => clearTimeout(timer));
}
