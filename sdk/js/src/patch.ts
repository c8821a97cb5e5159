/** One of RFC 6902's add, remove and replace. */
export interface Operation {
  op: string;
  path: string;
  value?: unknown;
}

/** Returns the patched document, which shares its unchanged parts with the old. It throws if the patch does not fit. */
export function applyPatch<T>(document: T, patch: Operation[]): T {
  let patched: unknown = document;
  for (const operation of patch) {
    if (!["add", "remove", "replace"].includes(operation.op)) throw misfit(operation);
    const keys = operation.path.split("/").slice(1);
    patched = apply(patched, keys.map(unescape), operation);
  }
  return patched as T;
}

function apply(node: unknown, [key, ...rest]: string[], operation: Operation): unknown {
  if (key === undefined) return operation.value;
  if (typeof node !== "object" || node === null) throw misfit(operation);
  const op = rest.length > 0 ? "replace" : operation.op;
  if (op !== "add" && !Object.hasOwn(node, key)) throw misfit(operation);
  const values = op === "remove" ? [] : [apply((node as Record<string, unknown>)[key], rest, operation)];

  if (Array.isArray(node)) {
    const index = key === "-" ? node.length : Number(key);
    if (!(index >= 0 && index <= node.length)) throw misfit(operation);
    const list = [...(node as unknown[])];
    list.splice(index, op === "add" ? 0 : 1, ...values);
    return list;
  }
  // A computed key makes an own property even of "__proto__", which a player may choose as an attribute's name.
  const object: Record<string, unknown> = { ...node, [key]: values[0] };
  if (op === "remove") delete object[key];
  return object;
}

function unescape(key: string): string {
  return key.replaceAll("~1", "/").replaceAll("~0", "~");
}

function misfit({ op, path }: Operation): Error {
  return new Error(`Cannot ${op} ${path}.`);
}
