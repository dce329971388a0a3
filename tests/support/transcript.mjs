// Messages as `compact` and `done` take them.
export const user = (text) => ({ role: "user", text });
export const agent = (text) => ({ role: "assistant", text });
export const tool = (name, input, text = "ok") => ({ role: "tool", tool: name, input, text });
export const run = (command, exit = 0, text = "") => ({ ...tool("bash", { command }, text), exit });
export const edit = (path) => tool("edit", { path, oldString: "a", newString: "b" });
