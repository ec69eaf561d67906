// Opens a graph's groups in its panel. The data comes from graph/panels.py.
//
// Returns reveal(id), which shows that op wherever it is folded away. It gives the [picture, id]
// pairs that stand for the op: its box in the overview, and then the op itself in the panel.
function exploreGraph(root, { pictures, groups }) {
  const [overview, panel] = root.children;
  const pictureOf = (sheet) => sheet.querySelector(".tf-picture");
  const opensTo = new Map(); // a box's id -> its group
  const homes = new Map(); // an id -> the group, copy and box that it is folded into
  for (const group of groups) {
    for (const [copy, { ops }] of group.copies.entries()) {
      for (const id of ops) homes.set(id, { group, copy });
    }
    for (const [box, held] of group.boxes) {
      opensTo.set(box, group);
      for (const id of held) homes.get(id).box = box;
    }
  }
  const outermost = (id) => (homes.has(id) ? outermost(homes.get(id).box) : id);
  const trail = (home) => (home ? [...trail(homes.get(home.box)), home] : []);
  const boxOf = (id) => root.querySelector(`[data-op="${id}"]`);
  let shown = null; // the group, copy and box in the panel

  function open(home) {
    if (!panel) return;
    const changed = home?.group !== shown?.group || home?.copy !== shown?.copy;
    shown = home;
    panel.classList.toggle("tf-hidden", !home);
    if (!home) panel.querySelector(".tf-window").replaceChildren();
    else if (changed) {
      fillPicture(panel.querySelector(".tf-window"), pictures, home.group.copies[home.copy]);
      showTrail(panel, trail(home), open);
    }
    const opened = home && opensTo.get(outermost(home.box));
    for (const box of overview.querySelectorAll("[aria-expanded]")) {
      box.setAttribute("aria-expanded", opensTo.get(Number(box.dataset.op)) === opened);
    }
    place();
  }

  // The panel hangs just below the box that it came from.
  function place() {
    if (!shown) return;
    const [all, box] = [overview, boxOf(outermost(shown.box))].map((part) => part.getBoundingClientRect());
    panel.style.marginTop = `${Math.max(40, Math.min(box.bottom - all.top, all.height) + 6)}px`;
    panel.style.setProperty("--tf-from", `${box.left + box.width / 2 - all.left}px`);
  }

  function toggle(target) {
    const box = Number(target.closest("[aria-expanded]")?.dataset.op);
    if (!opensTo.has(box)) return false;
    if (target.closest("[aria-expanded=true]")) open(null);
    else open({ group: opensTo.get(box), copy: 0, box });
    if (shown) panel.querySelector(".tf-window").focus({ preventScroll: true });
    if (shown) panel.firstElementChild.scrollIntoView({ block: "nearest" });
    return true;
  }

  function back(to) {
    if (!shown) return false;
    const { box } = trail(shown)[trail(to).length];
    open(to);
    boxOf(box)?.focus({ preventScroll: true });
    return true;
  }

  for (const sheet of root.children) {
    panAndZoom(sheet);
    offerSaving(sheet, () => (sheet === panel ? shown.group.name.replace(" × ", "_x") : "graph"));
  }
  if (panel) {
    panel.querySelector('[data-does="Close"]').onclick = () => back(null);
    root.addEventListener("click", (event) => toggle(event.target));
    root.addEventListener("keydown", (event) => {
      const opens = ["Enter", " "].includes(event.key) && !event.shiftKey && !event.ctrlKey;
      const closes = event.key === "Escape";
      if (!((opens && toggle(event.target)) || (closes && back(homes.get(shown?.box))))) return;
      event.preventDefault();
      event.stopPropagation();
    });
    root.addEventListener("tf-zoom", place);
    overview.addEventListener("scroll", place, true);
    new ResizeObserver(place).observe(overview);
  }

  return function reveal(id) {
    open(homes.get(id));
    const found = [[pictureOf(overview), outermost(id)]];
    if (homes.has(id)) found.push([pictureOf(panel), id]);
    for (const [picture, op] of found) bringIntoView(picture.parentNode, boxOf(op));
    return found;
  };
}

// Copies of a block share one picture, whose blanks and op numbers are filled in here.
function fillPicture(pane, pictures, { picture, ops, words }) {
  const zoomed = pane.dataset.picture === String(picture) && pane.firstElementChild?.style.cssText;
  pane.innerHTML = pictures[picture]; // written by markup.py, which has escaped all text
  pane.dataset.picture = picture;
  if (zoomed) pane.firstElementChild.style.cssText = zoomed;
  else pane.style.maxHeight = "";
  const short = (word) => (word.length > 32 ? `${word.slice(0, 15)}…${word.slice(-15)}` : word);
  for (const part of pane.querySelectorAll("text, title")) {
    part.textContent = part.textContent.replace(/\ue000(\d+)_*\ue000/g, (_, number) =>
      part.matches("text") ? short(words[number]) : words[number],
    );
  }
  for (const key of ["op", "into"]) {
    for (const part of pane.querySelectorAll(`[data-${key}]`)) part.dataset[key] = ops[part.dataset[key]];
  }
}

// The panel's heading: the groups around this one, to go back to, and a choice of copy.
function showTrail(panel, homes, open) {
  const [nav, picker] = panel.querySelector(".tf-crumbs").children;
  const home = homes.at(-1);
  const crumbs = homes.map((each) => {
    const crumb = document.createElement(each === home ? "b" : "button");
    crumb.textContent = each.group.name + (each !== home && each.group.copies[1] ? ` (${each.copy + 1})` : "");
    crumb.onclick = () => open(each);
    return crumb;
  });
  nav.replaceChildren(...crumbs);
  const { copies } = home.group;
  if (picker.copies !== copies) {
    const label = ({ title }, index) => {
      const values = { n: index + 1, total: copies.length, title };
      return title ? tr("{n} of {total}: {title}", values) : tr("{n} of {total}", values);
    };
    picker.replaceChildren(...copies.map((copy, index) => new Option(label(copy, index))));
    picker.copies = copies;
  }
  picker.selectedIndex = home.copy;
  picker.classList.toggle("tf-hidden", copies.length < 2);
  picker.onchange = () => open({ ...home, copy: picker.selectedIndex });
  picker.onkeydown = (event) => event.key === "Escape" || event.stopPropagation();
}
