// Made-up pages for the tests of searching and sifting.

const subjects = [
  "The garden",
  "A bakery",
  "Our choir",
  "The ferry",
  "That museum",
  "The orchard",
  "A lighthouse",
];
const deeds = [
  "opens early",
  "was repainted",
  "hosts a fair",
  "closes for repairs",
  "welcomes visitors",
  "sells postcards",
];
const seasons = [
  "in spring",
  "before the harvest",
  "during the long winter",
  "on rainy mornings",
  "after midsummer",
];

/** Paragraphs that answer no technical question. Different seeds share no long run of words. */
export function filler(paragraphs, seed = 0) {
  const sentence = (n) =>
    `${subjects[n % 7]} of ${place(n, seed)} ${deeds[n % 6]} ${seasons[n % 5]}, says ${place(n + 1, seed)} council.`;
  const paragraph = (n) => [0, 1, 2].map((i) => sentence(3 * n + i)).join(" ");
  return Array.from({ length: paragraphs }, (_, n) => paragraph(n)).join("\n\n");
}

function place(n, seed) {
  const letters = (n * 31 + seed * 7919)
    .toString(26)
    .replace(/\d/g, (digit) => "qrstuvwxyz"[digit]);
  return `Bel${letters}ton`;
}

export function page(name, text, extra = {}) {
  return { url: `https://${name}.example.com/page`, title: name, text, ...extra };
}

/** A page with `text` in the middle of unrelated paragraphs. */
export function buried(name, text, seed = 0) {
  return page(name, `${filler(6, seed)}\n\n${text}\n\n${filler(6, seed + 100)}`);
}
