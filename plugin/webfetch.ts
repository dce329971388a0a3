import type { Feature } from "./discern.ts";
import { extendInput, runTool, toResult } from "./tools.ts";

interface Input {
  url: string;
  format?: string;
  timeout?: number;
}

/** The engine reads the page in the host's place, and asks for the host's permission first. */
export const webfetch: Feature = async (discern) => {
  const definition = discern.profile.webfetch;
  await discern.host.tool.transform((editor) => {
    editor.update("webfetch", (tool) => {
      const builtIn = tool.execute;
      tool.description = definition.description;
      tool.input = extendInput(tool.input, definition);
      tool.execute = async (input: Input, call) => {
        const { url, format = "markdown", timeout } = input;
        if (await discern.isOff(call.sessionID))
          return builtIn({ url, format, ...(timeout && { timeout }) }, call);
        const reply = await runTool(discern, call, { name: "webfetch", input });
        const output = { url, contentType: "text/markdown", format, output: reply.text };
        return { ...toResult(reply), output };
      };
    });
  });
};
