import { AsyncLocalStorage } from "node:async_hooks";
import type { WebSearch } from "@opencode/plugin";
import type { ToolContext } from "@opencode/plugin/promise/tool";
import type { Discern, Feature } from "./discern.ts";
import { extendInput, runTool, type ToolReply, toResult } from "./tools.ts";

/** The host hands a provider only the query, so the rest of a tool call travels beside it. */
interface Search {
  input: object;
  call: ToolContext;
  /** Set if the host chose our provider. The host itself would drop its text and its errors. */
  reply?: Promise<ToolReply>;
}

const searches = new AsyncLocalStorage<Search>();

const unsifted = { gate: false, dedupe: false, screen: false };

function toHostResults({ results = [] }: ToolReply): WebSearch.Result[] {
  return results.map(({ url, title, text, published }) => {
    const time = Date.parse(published ?? "");
    return { url, title, content: text, time: Number.isNaN(time) ? {} : { published: time } };
  });
}

function toEngineResults(results: WebSearch.Result[]): object[] {
  return results.map(({ url, title, content, time }) => ({
    url,
    title: title ?? url,
    text: content ?? "",
    published: time.published && Math.trunc(time.published),
  }));
}

async function provide(discern: Discern, query: string, signal: AbortSignal): Promise<ToolReply> {
  const search = searches.getStore();
  if (!search) return discern.call("search", { query }, { signal });
  const request = { name: "websearch", input: search.input };
  search.reply = (await discern.isOff(search.call.sessionID))
    ? discern.call("search", search.input, { signal, options: unsifted })
    : runTool(discern, search.call, request);
  return search.reply;
}

export const websearch: Feature = async (discern) => {
  const { host, profile } = discern;
  const provider = profile.searchProvider;
  if (provider) {
    await host.websearch.transform((editor) => {
      editor.add({
        id: provider.id,
        name: provider.name,
        execute: async ({ query }, { signal }) =>
          toHostResults(await provide(discern, query, signal)),
      });
      if (provider.setDefault) editor.default.set(provider.id);
    });
  }

  await host.tool.transform((editor) => {
    editor.update("websearch", (tool) => {
      const builtIn = tool.execute;
      if (provider) tool.input = extendInput(tool.input, profile.websearch);
      tool.execute = async (input: object, call) => {
        const search: Search = { input, call };
        const found = await searches
          .run(search, () => builtIn(input, call))
          .catch(async (error) => {
            await search.reply;
            throw error;
          });
        if (await discern.isOff(call.sessionID)) return found;
        const request = { ...input, results: toEngineResults(found.output.results) };
        const reply = await (search.reply ?? runTool(discern, call, request, "host_search"));
        const { content, metadata } = toResult(reply);
        const output = { ...found.output, results: toHostResults(reply) };
        return { content, output, metadata: { ...found.metadata, ...metadata } };
      };
    });
  });
};
