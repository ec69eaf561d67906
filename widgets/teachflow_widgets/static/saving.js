// Saves the picture of one sheet as an SVG or PNG file, in the light theme.
function offerSaving(sheet, fileName) {
  for (const button of sheet.querySelectorAll("[data-save]")) {
    button.onclick = async () => {
      const picture = sheet.querySelector(".tf-picture");
      const svg = `data:image/svg+xml,${encodeURIComponent(standaloneSvg(picture))}`;
      const link = document.createElement("a");
      link.download = `${fileName()}.${button.dataset.save}`;
      link.href = button.dataset.save === "svg" ? svg : await rasterised(svg);
      link.click();
    };
  }
}

// A file cannot use the page's styles and fonts, so it gets its own.
function standaloneSvg(picture) {
  const properties = `color fill fill-opacity stroke stroke-width stroke-opacity stroke-dasharray
    stroke-linecap stroke-linejoin opacity font-family font-size font-weight`.split(/\s+/);
  const copy = picture.cloneNode(true);
  const twins = copy.querySelectorAll("g, rect, path, text");
  picture.style.colorScheme = "light";
  picture.querySelectorAll("g, rect, path, text").forEach((part, index) => {
    const [own, inherited] = [part, part.parentNode].map((each) => getComputedStyle(each));
    for (const name of properties) {
      const value = own.getPropertyValue(name);
      const needed = part.parentNode === picture || value !== inherited.getPropertyValue(name);
      if (needed) twins[index].setAttribute(name, value);
    }
  });
  picture.style.colorScheme = "";
  copy.removeAttribute("style");
  copy.insertAdjacentHTML("afterbegin", '<style></style><rect width="100%" height="100%" fill="#fff"/>');
  copy.firstChild.textContent = fontsFor(picture.textContent).join("");
  return new XMLSerializer().serializeToString(copy);
}

// Each view in a notebook has brought a font. A file takes only those that add a character it needs.
function fontsFor(text) {
  const needed = new Set([...text].map((letter) => `U+${letter.codePointAt(0).toString(16).toUpperCase()}`));
  const adds = (css) => css.match(/(?<=[ ,])U\+\w+/g).filter((code) => needed.delete(code)).length > 0;
  return fontsIn(document).map((style) => style.textContent).filter(adds);
}

async function rasterised(address) {
  const image = Object.assign(new Image(), { src: address });
  await image.decode();
  const zoom = Math.min(2, 8000 / Math.max(image.width, image.height)); // a canvas has a limit
  const canvas = document.createElement("canvas");
  [canvas.width, canvas.height] = [image.width * zoom, image.height * zoom];
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.toDataURL("image/png");
}
