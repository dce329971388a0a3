// For each request on standard input, prints the milliseconds that cc-safety-net took in process.
import { createInterface } from "node:readline";
import { checkCommand } from "cc-safety-net/api";

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  const start = performance.now();
  checkCommand(request);
  console.log(performance.now() - start);
}
