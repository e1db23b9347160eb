// Shows the sources with their verdicts. All text enters the page as text nodes, never as markup.
const report = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
let chosen = -1;
let shownPath = null;

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  for (const child of children) node.append(child);
  return node;
}

const verdictOf = (finding) => (finding.nest ? "parallel" : "serial");
const rowOf = (line) => byId("source").children[line - 1];
const isSameLine = (a, b) => a.file === b.file && a.line === b.line;

function showFile(path) {
  if (path === shownPath) return;
  shownPath = byId("files").value = path;
  const text = report.files.find((file) => file.path === path)?.text ?? "";
  byId("source").replaceChildren();
  text.split(/\r?\n/).forEach((line, index) => byId("source").append(
    element("div", { className: "line" },
      element("span", { className: "margin" }),
      element("span", { className: "number" }, index + 1), line)));
  report.findings.forEach((finding, index) => {
    const margin = finding.file === path && rowOf(finding.line)?.firstChild;
    if (!margin || margin.querySelector(".parallel")) return;
    margin.replaceChildren(element("button",
      { className: `verdict ${verdictOf(finding)}`, title: finding.message, onclick: () => choose(index) },
      verdictOf(finding)));
  });
}

function goTo(place) {
  showFile(place.file);
  rowOf(place.line)?.scrollIntoView({ block: "center" });
}

function describeFinding(finding) {
  const notes = finding.notes.map((note) => element("li", {}, note.message, " ",
    isSameLine(note, finding) ? ""
      : element("button", { className: "link", onclick: () => goTo(note) }, `line ${note.line}`)));
  return [element("p", { className: verdictOf(finding) }, finding.message), element("ul", {}, ...notes)];
}

function describeSketch(sketch) {
  const figure = (view, caption) =>
    element("figure", {}, drawSketch(sketch, view), element("figcaption", {}, caption));
  const real = sketch.tile.filter(Boolean).join(" × ");
  return [
    element("h2", {}, sketch.line ? `Iterations of the loop at line ${sketch.line}` : "Iterations"),
    element("div", { className: "figures" }, figure("before", "As written"), figure("after", "As run")),
    element("p", { className: "caption" },
      "A corner of the space, not to scale. A colour is a thread, and an arrow a dependence.",
      sketch.arrows.some((arrow) => arrow.isRelaxed)
        ? " A private copy, a reduction or a scan removes the dashed ones." : "",
      sketch.isPipeline ? " Tiles with the same number form a wavefront, and run together." : "",
      real ? ` Real tiles span ${real}.` : ""),
  ];
}

function describeNest(id) {
  const nest = report.nests.find((each) => each.id === id);
  if (!nest) return [];
  const measured = report.profile?.nests.find((each) => each.id === id);
  return [
    ...(measured ? [element("p", {}, `Measured: ${measured.text}`)] : []),
    ...nest.sketches.flatMap(describeSketch),
    ...(nest.code ? [element("h2", {}, "Generated code"), element("pre", {}, nest.code)] : []),
  ];
}

function choose(index) {
  const finding = report.findings[index];
  if (!finding) return;
  const isNewFile = chosen < 0 || finding.file !== shownPath;
  chosen = index;
  showFile(finding.file);
  for (const row of byId("source").children) row.className = "line";
  for (const note of finding.notes)
    if (note.file === finding.file && !isSameLine(note, finding)) rowOf(note.line)?.classList.add("cited");
  rowOf(finding.line)?.classList.add("chosen");
  rowOf(finding.line)?.scrollIntoView({ block: isNewFile ? "center" : "nearest" });
  for (const row of byId("profile").querySelectorAll("tr")) row.classList.toggle("chosen", row.dataset.finding === `${index}`);
  const share = report.profile?.shares[index];
  const here = report.findings.filter((other) => isSameLine(other, finding));
  byId("details").replaceChildren(
    element("h2", {}, `${finding.file}, line ${finding.line}`),
    share ? element("p", {}, `${(100 * share).toFixed(1)}% of the run, with all that it holds and calls`) : "",
    ...here.flatMap(describeFinding),
    ...describeNest(finding.nest));
  history.replaceState(null, "", `#${index}`);
}

function showProfile({ opening, closing, cores, loops, gainsAsBuilt, gainsOfAll }) {
  const cell = (className, ...children) => element("td", { className }, ...children);
  const gainCells = (gains) => cores.map((_, index) => cell("figure", gains[index] ? `${gains[index].toFixed(1)}×` : ""));
  const rowOfLoop = (loop) => {
    const { file, line } = report.findings[loop.finding];
    const link = element("button", { className: "link", onclick: () => choose(loop.finding) }, `${file}:${line}`);
    const row = element("tr", {}, cell("figure", loop.share),
      cell("", link, ` in ${loop.function}`,
        ...loop.details.map((note) => element("div", { className: "caption" }, note.message, " ",
          note.line ? element("button", { className: "link", onclick: () => goTo(note) }, `${note.file}:${note.line}`) : ""))),
      cell(loop.isShared ? "parallel status" : "serial status", loop.status), ...gainCells(loop.gains));
    row.dataset.finding = loop.finding;
    return row;
  };
  const rowOfTotal = (title, gains) => element("tr", {}, cell(""), cell("", title), cell(""), ...gainCells(gains));
  byId("profile").append(
    element("h2", {}, "Where the time goes"),
    element("p", {}, opening.join(" ")),
    element("table", {},
      element("tr", {}, element("th", { colSpan: 3 }),
        element("th", { colSpan: cores.length, className: "figure" }, "gain, by cores")),
      element("tr", {}, ...["share", "loop", ""].map((title) => element("th", {}, title)),
        ...cores.map((count) => element("th", { className: "figure" }, count))),
      ...loops.map(rowOfLoop),
      rowOfTotal("the program as it is", gainsAsBuilt),
      gainsOfAll.length ? rowOfTotal("with all of these parallel", gainsOfAll) : ""),
    element("p", { className: "caption" }, closing.join(" ")));
}

function switchTheme() {
  const root = document.documentElement;
  const isDark = root.className ? root.className === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.className = isDark ? "light" : "dark";
}

byId("summary").append(report.summary);
byId("files").append(...report.files.map(({ path }) => element("option", { value: path }, path)));
byId("files").onchange = (event) => {
  showFile(event.target.value);
  choose(report.findings.findIndex((finding) => finding.file === shownPath));
};
byId("theme").onclick = switchTheme;
document.onkeydown = (event) => {
  const step = { j: 1, k: -1 }[event.key];
  if (step && !event.ctrlKey && !event.metaKey && event.target !== byId("files")) choose(chosen + step);
};
if (report.profile) showProfile(report.profile);
showFile(report.files[0]?.path);
choose(location.hash ? Number(location.hash.slice(1))
  : report.profile?.loops[0]?.finding ?? Math.max(0, report.findings.findIndex((finding) => finding.nest)));
