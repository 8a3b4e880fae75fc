// Opens the reviews behind a number. evidence.py describes the data. Text is only ever set as text.
"use strict";
const PAGE = 50;
const dialog = document.querySelector("dialog");
const [search, status, list, more] = ["input", "[role=status]", "ul", "#more"].map((selector) =>
  dialog.querySelector(selector),
);
let reviews, query, behind, matching;

function read() {
  return JSON.parse(document.getElementById("evidence").textContent).map(
    ([row, text, day, stars, group, sentiment, contradicts, marks]) =>
      ({ row, text, day, stars, group, sentiment, contradicts, marks }),
  );
}

function counts([, , theme, sentiment]) {
  return theme === query.theme && sentiment === query.sentiment;
}

function isBehind(review) {
  const same = (key) => query[key] == null || review[key] === query[key];
  return (
    (query.theme === null ? same("sentiment") : review.marks.some(counts)) &&
    ["row", "group", "contradicts"].every(same) &&
    (!query.first || (review.day !== null && review.day >= query.first)) &&
    (!query.last || review.day <= query.last)
  );
}

function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function item(review) {
  const letters = Array.from(review.text); // Offsets count code points, not UTF-16 units.
  const quote = element("q", "");
  let place = 0;
  const marks = review.marks.filter((mark) => query.theme === null || counts(mark));
  for (const [start, end, , sentiment] of marks.sort((a, b) => a[0] - b[0])) {
    if (start < place) continue;
    const marked = element("mark", letters.slice(start, end).join(""), sentiment);
    quote.append(letters.slice(place, start).join(""), marked);
    place = end;
  }
  quote.append(letters.slice(place).join(""));
  const facts = [`row ${review.row}`, review.day, review.stars && `${review.stars} of 5 stars`, review.group];
  const entry = element("li", "", review.sentiment ?? "");
  entry.append(quote, " ", element("small", facts.filter(Boolean).join(", ")));
  return entry;
}

function showMore() {
  list.append(...matching.slice(list.children.length, list.children.length + PAGE).map(item));
  more.hidden = list.children.length >= matching.length;
}

function show() {
  const words = search.value.toLowerCase().split(/\s+/);
  matching = behind.filter((review) => words.every((word) => review.text.toLowerCase().includes(word)));
  const all = `${query.count.toLocaleString("en")} review${query.count === 1 ? "" : "s"}`;
  const held = behind.length < query.count ? `a sample of ${behind.length.toLocaleString("en")} of ${all}` : all;
  status.textContent = search.value ? `${matching.length} found in ${held}` : `Showing ${held}`;
  list.replaceChildren();
  showMore();
}

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-query]");
  if (!button) return;
  reviews ??= read();
  query = JSON.parse(button.dataset.query);
  behind = reviews.filter(isBehind);
  document.getElementById("list-title").textContent = query.title;
  search.value = "";
  show();
  dialog.showModal();
});
search.addEventListener("input", show);
more.addEventListener("click", showMore);
