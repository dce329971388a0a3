import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { answer, count, listAnswers, shortUrl } from "./format";
import { type Look, looksOf, Shaded, Strip } from "./passages";
import type { Item, WorkingSet } from "./types";
import { Address } from "./widgets";

function Tags({ item: { reason, fallback, evidence } }: { item: Item }): JSX.Element {
  const verdicts = new Set(evidence.findings?.map(({ verdict }) => verdict));
  return (
    <>
      {reason && <span class="tag">{reason}</span>}
      {fallback && <span class="tag">fallback</span>}
      {evidence.wouldDrop && <span class="tag">would drop: {evidence.wouldDrop}</span>}
      {[...verdicts].map((verdict) => (
        <span class="tag alarm">{verdict}</span>
      ))}
    </>
  );
}

function Page({ item, texts, looks }: { item: Item; texts: string[]; looks: Look[] }): JSX.Element {
  const [view, setView] = useState("Page");
  const { searchText, fetch, passageAnswers } = item.evidence;
  const views: Record<string, string | undefined> = {
    Page: texts[item.text],
    "Handed on": item.reason ? undefined : texts[item.output],
    "Search text": searchText === undefined ? undefined : texts[searchText],
  };
  const shaded = view === "Page" && looks.length > 0;
  return (
    <article class="card page" aria-label="Page">
      <div class="title">
        <div>
          <h3>{item.title || "Untitled"}</h3>
          <small>
            <Address url={item.url} />
            {[item.published, fetch].map((fact) => fact && ` · ${fact}`)}
          </small>
        </div>
        <div class="switch">
          {Object.keys(views)
            .filter((name) => views[name] !== undefined)
            .map((name) => (
              <button type="button" aria-pressed={name === view} onClick={() => setView(name)}>
                {name}
              </button>
            ))}
        </div>
      </div>
      <div class="text">
        {shaded ? <Shaded item={item} looks={looks} text={views.Page ?? ""} /> : views[view]}
      </div>
      {!shaded && passageAnswers && (
        <small>
          {Object.entries(passageAnswers).map(
            ([place, answers]) => `Passage ${place}: ${listAnswers(answers)}. `,
          )}
        </small>
      )}
    </article>
  );
}

interface Props {
  set: WorkingSet;
  texts: string[];
  /** The one that trim used, if this set comes from trim. */
  threshold?: number;
  onApply(threshold: number): void;
}

export function Results({ set, texts, threshold, onApply }: Props): JSX.Element {
  const [opened, setOpened] = useState(0);
  const [tried, setTried] = useState<number>();
  const looks = useMemo(() => set.items.map((item) => looksOf(item, tried)), [set, tried]);
  const current = set.items[opened];
  if (!current) return <p class="notice">The working set is empty: nothing was found.</p>;
  const shown = tried ?? threshold ?? set.minPassage;
  return (
    <>
      {set.judge && (
        <div class="row threshold">
          <label for="threshold">Passage threshold</label>
          <input
            id="threshold"
            type="range"
            min={0}
            max={1}
            step={0.01}
            value={shown}
            onInput={(event) => setTried(event.currentTarget.valueAsNumber)}
          />
          <output>{answer(shown)}</output>
          {tried !== undefined && (
            <>
              <button type="button" class="primary" onClick={() => onApply(tried)}>
                Trim at {answer(tried)}
              </button>
              <button type="button" onClick={() => setTried(undefined)}>
                Reset
              </button>
              <small>
                {looks.flat().filter((look) => look === "kept").length} passages reach it; trim also
                applies its budget.
              </small>
            </>
          )}
          <small class="push legend">
            <span class="passage kept">kept</span> <span class="passage cut">cut</span>{" "}
            <span class="passage removed">removed as unsafe</span>
          </small>
        </div>
      )}
      <div class="results">
        <ol aria-label="Results">
          {set.items.map((item, place) => (
            <li>
              <button
                type="button"
                class={item.reason ? "dropped" : ""}
                aria-current={place === opened}
                onClick={() => setOpened(place)}
              >
                <span class="line">
                  <strong>{item.title || shortUrl(item.url)}</strong>
                  <span class="score" title="Relevance">
                    {answer(item.relevance)}
                  </span>
                </span>
                <span class="line">
                  <small>
                    {shortUrl(item.url)}
                    {!item.reason && ` · ${count(item.chars)} chars`}
                  </small>
                  <Tags item={item} />
                </span>
                <span class="answers">
                  {Object.entries({ ...item.evidence.scores, ...item.evidence.answers }).map(
                    ([id, value]) => (
                      <span>
                        <small>{id}</small> {answer(value)}
                      </span>
                    ),
                  )}
                </span>
                {item.passages.length > 0 && <Strip item={item} looks={looks[place] ?? []} />}
              </button>
            </li>
          ))}
        </ol>
        <Page key={opened} item={current} texts={texts} looks={looks[opened] ?? []} />
      </div>
    </>
  );
}
