// Fills a message's braces. assets.py has put the translation in the place of the English, which
// must therefore be a literal in double quotes. Before it, ptr takes a context for the translator.
function tr(message, values = {}) {
  return message.replace(/\{(\w+)\}/g, (blank, name) => (Object.hasOwn(values, name) ? values[name] : blank));
}
