// The AI SDK's UI message stream at /api/chat, from streamText over a scripted model.

import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { convertToModelMessages, stepCountIs, streamText, tool } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { z } from "zod";

const finish = (unified) => ({
  type: "finish",
  finishReason: { unified },
  usage: { inputTokens: {}, outputTokens: {} },
});

async function* scripted(prompt) {
  const said = prompt
    .filter((message) => message.role === "user")
    .map((message) => message.content.map((part) => part.text).join(""));
  const wants = (word) => said.at(-1).toLowerCase().split(/\W+/).includes(word);
  if (wants("tool") && prompt.at(-1).role !== "tool") {
    const id = randomUUID();
    const [toolName, input] = ["issue_refund", '{"order": 17}'];
    yield { type: "tool-input-start", id, toolName };
    yield { type: "tool-input-delta", id, delta: input };
    yield { type: "tool-input-end", id };
    yield { type: "tool-call", toolCallId: id, toolName, input };
    yield finish("tool-calls");
    return;
  }
  if (wants("think")) {
    yield { type: "reasoning-start", id: "r" };
    for (const delta of ["Let me ", "ponder."]) yield { type: "reasoning-delta", id: "r", delta };
    yield { type: "reasoning-end", id: "r" };
  }
  yield { type: "text-start", id: "t" };
  yield { type: "text-delta", id: "t", delta: `Reply ${said.length}. ` };
  yield { type: "text-delta", id: "t", delta: "You first said: " };
  if (wants("fail")) {
    // A provider reports a failure in mid-stream as an error part.
    yield { type: "error", error: new Error("The scripted model failed.") };
    yield finish("error");
    return;
  }
  if (wants("crash")) {
    await sleep(100);
    throw new Error("The scripted model crashed.");
  }
  yield { type: "text-delta", id: "t", delta: said[0] };
  yield { type: "text-end", id: "t" };
  yield finish("stop");
}

const model = new MockLanguageModelV3({
  doStream: async ({ prompt }) => ({ stream: ReadableStream.from(scripted(prompt)) }),
});
const tools = {
  issue_refund: tool({
    inputSchema: z.object({ order: z.number() }),
    execute: async ({ order }) => ({ refunded: order }),
  }),
};

process.on("unhandledRejection", console.error);

createServer(async (request, response) => {
  if (request.method !== "POST" || request.url !== "/api/chat") {
    return response.writeHead(404).end();
  }
  try {
    const messages = await convertToModelMessages((await json(request)).messages);
    const result = streamText({ model, messages, tools, stopWhen: stepCountIs(3) });
    await result.pipeUIMessageStreamToResponse(response);
  } catch (error) {
    console.error(error);
    if (!response.headersSent) response.writeHead(500);
    response.end();
  }
}).listen(Number(process.argv[2]), "127.0.0.1");
