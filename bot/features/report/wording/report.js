"use strict";
const [search, words, topic, show, found] = ["search", "words", "topic", "show", "found"].map(id => document.getElementById(id));
const all = selector => [...document.querySelectorAll(selector)];
const fold = text => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
let entries;

function read(node) {
  const heading = node.closest("#agreed .group")?.firstChild.textContent ?? "";
  const topics = (node.dataset.topics ?? "").split("\n");
  return { node, topics, section: node.closest("section").id, text: fold(`${node.textContent} ${heading}`) };
}

// D1 must not find D12.
function finder(word) {
  const id = /^[dpqbr]\d+$/.test(word) && new RegExp(`\\b${word}\\b`);
  return text => (id ? id.test(text) : text.includes(word));
}

function filter() {
  entries ??= all("article").map(read);
  const finders = fold(words.value).split(/\s+/).filter(Boolean).map(finder);
  const narrowed = finders.length > 0 || topic.value !== "all" || show.value !== "all";
  let count = 0, earlier = 0;
  for (const { node, topics, section, text } of entries) {
    const fits = finders.every(finds => finds(text)) && (topic.value === "all" || topics.includes(topic.value));
    // The timeline would repeat every match.
    const wanted = show.value === "all" ? section !== "timeline" : section === show.value;
    node.hidden = narrowed && !(fits && wanted);
    if (fits && wanted) count++;
    else if (fits && show.value === "all") earlier++;
    const context = node.hidden ? null : node.querySelector("details");
    if (context) context.open = finders.some(finds => finds(fold(context.textContent)));
  }
  for (const node of all(".group, main > section")) node.hidden = narrowed && !node.querySelector("article:not([hidden])");
  document.body.classList.toggle("narrowed", narrowed);
  const result = count ? `${count.toLocaleString("en")} found.` : "Nothing found.";
  const hint = earlier && !count ? ` The timeline has ${earlier.toLocaleString("en")}: choose it under Show.` : "";
  found.textContent = narrowed ? result + hint : "";
}

search.addEventListener("input", filter);
search.addEventListener("change", filter);

// A link to something that the filter hides takes the filter off.
document.addEventListener("click", event => {
  const link = event.target.closest('a[href^="#"]');
  if (!link || !document.getElementById(link.hash.slice(1)).closest("[hidden]")) return;
  words.value = "";
  topic.value = show.value = "all";
  filter();
});

let folded = [];
addEventListener("beforeprint", () => (folded = all("article details:not([open])")).forEach(node => (node.open = true)));
addEventListener("afterprint", () => folded.forEach(node => (node.open = false)));
search.hidden = false;
