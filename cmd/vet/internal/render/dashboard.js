"use strict";
// Scanned text reaches the page only through el(), which makes text nodes.
const pageSize = 50;
const verdicts = { malicious: "Malicious", suspicious: "Suspicious", "not-vetted": "Not vetted", benign: "Benign" };
const $ = (selector) => document.querySelector(selector);
const number = (n) => n.toLocaleString("en");

function el(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter((child) => child || child === 0));
  return node;
}

const span = (className, text) => el("span", { className }, text);
const button = (onclick, ...children) => el("button", { className: "bare", onclick }, ...children);

function unpack(script) {
  const text = atob(script.textContent);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"))).json();
}

let summary, rows, sorted, shown;
let page = 0;
// within narrows the table to a score, rule, host or cluster.
let within = null;

function filter() {
  const words = $("#search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const verdict = $("#verdict").value;
  const change = $("#change").value;
  shown = sorted.filter((row) =>
    (!verdict || row.verdict === verdict) &&
    (!change || (change === "any" ? row.change : row.change === change)) &&
    (!within || within.has(row)) &&
    words.every((word) => row.text.includes(word)));
  $("#within").hidden = !within;
  $("#within").textContent = within ? `✕ ${within.label}` : "";
  turnTo(0);
}

function narrow(to, verdict = "") {
  within = to;
  $("#search").value = $("#change").value = "";
  $("#verdict").value = verdict;
  filter();
  $("#entries").scrollIntoView();
}

function sortBy(header) {
  const cell = header.parentElement;
  const sign = cell.ariaSort === "ascending" ? -1 : 1;
  for (const other of cell.parentElement.children) other.ariaSort = null;
  cell.ariaSort = sign > 0 ? "ascending" : "descending";
  const key = header.dataset.sort;
  sorted = rows.slice().sort((a, b) => sign * ((a[key] > b[key]) - (a[key] < b[key])) || a.score - b.score);
  filter();
}

function turnTo(n) {
  page = n;
  const start = page * pageSize;
  const end = Math.min(start + pageSize, shown.length);
  $("tbody").replaceChildren(...shown.slice(start, end).map(entryRow));
  $("#range").textContent = end ? `${number(start + 1)}–${number(end)} of ${number(shown.length)}` : "Nothing matches";
  $("#previous").disabled = page === 0;
  $("#next").disabled = end === shown.length;
}

function entryRow(row) {
  const line = (tag, text) => el(tag, { className: "cut", title: text }, text);
  const note = within?.notes?.get(row.index);
  const tr = el("tr", { className: "entry", tabIndex: 0, ariaExpanded: "false" },
    el("td", {}, span(`word ${row.verdict}`, verdicts[row.verdict]), " ", row.change && span("tag change", row.change)),
    el("td", {}, row.score < 0 ? "–" : row.score),
    el("td", {}, line("div", row.name), line("small", row.source)),
    el("td", {}, line("div", note || row.error || row.rules.join(", ")), line("small", row.hosts.join(", "))));
  tr.onclick = () => toggle(tr, row);
  tr.onkeydown = (event) => event.key === "Enter" && toggle(tr, row);
  return tr;
}

const pairs = (list) => el("dl", {}, ...list.flatMap(([term, text]) => [el("dt", {}, term), el("dd", {}, text)]));

async function toggle(tr, row) {
  const wasOpen = tr.ariaExpanded === "true";
  tr.ariaExpanded = String(!wasOpen);
  if (wasOpen) return tr.nextSibling.remove();
  const cell = el("td", { colSpan: 4 });
  tr.after(el("tr", { className: "detail" }, cell));
  const block = await unpack(document.querySelectorAll("script.details")[Math.floor(row.index / summary.block)]);
  const { facts = [["Error", row.error]], findings = [] } = block[row.index % summary.block];
  cell.append(pairs([["Source", row.source], ...facts]));
  for (const finding of findings) cell.append(findingCard(finding));
  if (!findings.length && !row.error) cell.append(el("p", { className: "faint" }, "No findings."));
}

function findingCard(f) {
  return el("details", { className: f.severity, open: f.decides },
    el("summary", {}, span("tag", f.severity), " ", el("b", {}, f.rule), " ", el("code", { className: "faint" }, f.place), " ", f.new && span("tag change", "new")),
    el("p", {}, f.message),
    f.evidence && el("pre", {}, f.evidence),
    f.chain.length > 0 && el("ol", {}, ...f.chain.map((step) => el("li", {}, step))),
    pairs([["Why", f.why], ["Fix", f.fix]]));
}

// fill draws a list a part at a time, since it can hold thousands of clusters.
function fill(box, items, draw) {
  const part = 100;
  box.append(...items.slice(0, part).map(draw));
  if (!items.length) box.append(span("faint", "None"));
  if (items.length <= part) return;
  const more = button(() => (more.remove(), fill(box, items.slice(part), draw)), span("faint", `${number(items.length - part)} more…`));
  box.append(more);
}

function drawPanels({ scores, clusters, ...counts }) {
  for (const [verdict, label] of Object.entries(verdicts)) {
    const n = rows.filter((row) => row.verdict === verdict).length;
    const card = button(() => narrow(null, verdict), el("b", {}, number(n)), label, el("small", {}, ` ${(100 * n / rows.length).toFixed(1)}%`));
    card.classList.add(verdict);
    $("#verdicts").append(card);
    $("#verdict").append(el("option", { value: verdict }, label));
  }
  scores.forEach((n, tens) => {
    const [low, high] = [10 * tens, tens === 9 ? 100 : 10 * tens + 9];
    const bar = span(`bar ${tens < 3 ? "malicious" : tens < 7 ? "suspicious" : "benign"}`, "");
    bar.style.width = n ? `max(2px, ${100 * n / Math.max(...scores)}%)` : 0;
    const range = { label: `score ${low}–${high}`, has: (row) => low <= row.score && row.score <= high };
    $("#scores").prepend(button(() => narrow(range), span("faint", `${low}–${high}`), bar, span("", number(n))));
  });
  const item = (to, ...figures) => button(() => narrow(to), el("span", { className: "cut", title: to.label }, to.label), el("span", {}, ...figures));
  for (const key of ["rules", "hosts"]) {
    fill($(`#${key}`), counts[key], ({ name, entries, flagged }) =>
      item({ label: name, has: (row) => row[key].includes(name) }, span(flagged ? "word suspicious" : "faint", number(flagged)), ` / ${number(entries)}`));
  }
  for (const kind of ["campaign", "near-copy", "look-alike"]) {
    const some = clusters.filter((cluster) => cluster.kind === kind);
    $(`#${kind}`).previousElementSibling.lastChild.textContent = number(some.length);
    fill($(`#${kind}`), some, ({ title, members }) => {
      const notes = new Map(members.map((member) => [member.index, member.note]));
      const worst = members.map((member) => rows[member.index]).reduce((a, b) => (a.rank <= b.rank ? a : b));
      return item({ label: title, notes, has: (row) => notes.has(row.index) }, span(`word ${worst.verdict}`, number(members.length)));
    });
  }
}

async function main() {
  summary = await unpack($("script.summary"));
  rows = (await Promise.all([...document.querySelectorAll("script.rows")].map(unpack))).flat();
  const order = Object.keys(verdicts);
  rows.forEach((row, index) => {
    row.rules ??= [];
    row.hosts ??= [];
    row.index = index;
    row.rank = order.indexOf(row.verdict);
    row.text = [row.verdict, row.name, row.source, row.error, ...row.rules, ...row.hosts].join(" ").toLowerCase();
  });
  document.title = $("#title").textContent = `vet corpus: ${summary.title}`;
  drawPanels(summary.survey);
  $("#change").hidden = !summary.since;
  $("#search").oninput = $("#verdict").onchange = $("#change").onchange = filter;
  $("#within").onclick = () => ((within = null), filter());
  $("#previous").onclick = () => turnTo(page - 1);
  $("#next").onclick = () => turnTo(page + 1);
  for (const header of document.querySelectorAll("[data-sort]")) header.onclick = () => sortBy(header);
  sortBy($("[data-sort]"));
  const changed = (status) => `${number(rows.filter((row) => row.change === status).length)} ${status}`;
  const since = summary.since ? ` Since the earlier results: ${changed("new")}, ${changed("worse")}, ${changed("gained")} capabilities, ${number(summary.gone)} gone.` : "";
  $("#status").textContent = `${number(summary.failed)} of ${number(rows.length)} entries failed the gate.${since} vet ${summary.version}`;
  $("main").hidden = false;
}

main().catch((error) => ($("#status").textContent = `This page cannot be shown: ${error}`));
