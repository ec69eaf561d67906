// Shows the chosen layer's three maps at a kept step. layer_maps.py has drawn them.
function layerMaps(root, layers, stops) {
  const picker = root.querySelector("select");
  const panes = [...root.querySelectorAll(".tf-map")];
  const [width, height] = [220, 26]; // of the line under a map
  let shown = 0;

  function show(at) {
    shown = at;
    layers[picker.selectedIndex]?.maps.forEach((maps, index) => {
      const [pane, map] = [panes[index], maps[at]];
      const words = element(map?.alarm ? "tf-map-words tf-alarm" : "tf-map-words", map?.words ?? tr("none in this step"));
      const heading = element("tf-map-heading", pane.dataset.kind, element("tf-remark", map?.shape ?? ""));
      pane.replaceChildren(heading, element("tf-map-window", ...(map ? [picture(map, pane)] : [])), line(maps, at), words);
    });
  }

  function picture({ image, cells: [rows, columns] }, pane) {
    const made = Object.assign(new Image(), { src: image, alt: pane.dataset.kind, decoding: "sync" });
    Object.assign(made.style, { maxWidth: `${40 * columns}px`, maxHeight: `${40 * rows}px` });
    return made;
  }

  function line(maps, at) {
    const x = (index) => 4 + ((width - 8) * (stops[index].step - 1)) / Math.max(stops.at(-1).step - 1, 1);
    const point = (map, index) => (typeof map?.level === "number" ? `${x(index)},${height - 4 - (height - 8) * map.level}` : "");
    const here = point(maps[at], at);
    const svg = shape("svg", { viewBox: `0 0 ${width} ${height}`, preserveAspectRatio: "none", "aria-hidden": true });
    svg.append(shape("polyline", { points: maps.map(point).join(" ") }), shape("path", { d: here && `M${here}h0.01` }));
    return svg;
  }

  picker.addEventListener("change", () => show(shown));
  return show;
}

function shape(name, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
  return made;
}
