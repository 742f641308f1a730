// The run's data: an index that is unpacked at once, and texts that are unpacked when needed.
import { $, words } from "./dom.js";

function unpack(node) {
  const binary = atob(node.textContent);
  const bytes = new Uint8Array(binary.length);
  for (let n = 0; n < bytes.length; n++) bytes[n] = binary.charCodeAt(n);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

export const index = await unpack($("index"));
export const conversations = index.conversations.map((c, place) => ({ ...c, place, group: index.groups[c.group] }));
export const byKey = new Map(conversations.map((c) => [c.key, c]));
export const channelOf = (c, tactic) => (Object.hasOwn(c.group.channels, tactic) ? c.group.channels[tactic] : "");
export const inWords = (c, code) => (Object.hasOwn(c.group.words, code) ? c.group.words[code] : words(code));
export const imageAt = (place) => $(`image-${place}`).textContent;

const parcels = [];

export async function textOf({ place }) {
  const number = Math.floor(place / index.parcel);
  const parcel = await (parcels[number] ??= unpack($(`parcel-${number}`)));
  return parcel[place % index.parcel];
}
