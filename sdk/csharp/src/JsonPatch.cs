using System;
using System.Globalization;
using System.Linq;
using Newtonsoft.Json;
using Newtonsoft.Json.Linq;

namespace Muster
{
    /// <summary>RFC 6902's add, remove and replace.</summary>
    internal static class JsonPatch
    {
        /// <summary>Applies one operation, and returns the top-level key that it touched. It throws if the operation does not fit.</summary>
        public static string Apply(JObject document, JToken operation)
        {
            var keys = operation.Text("path").Split('/').Skip(1).Select(Unescape).ToArray();
            var parent = keys.SkipLast(1).Aggregate<string, JToken?>(document, (node, key) => node is JArray ? node[Index(key)] : node?[key]);
            var (op, last, value) = (operation.Text("op"), keys[^1], operation["value"] ?? JValue.CreateNull());
            switch (parent, op)
            {
                case (JArray list, "add"):
                    list.Insert(last == "-" ? list.Count : Index(last), value);
                    break;
                case (JArray list, "replace"):
                    list[Index(last)] = value;
                    break;
                case (JArray list, "remove"):
                    list.RemoveAt(Index(last));
                    break;
                case (JObject map, "add"):
                    map[last] = value;
                    break;
                case (JObject map, "replace") when map.ContainsKey(last):
                    map[last] = value;
                    break;
                case (JObject map, "remove") when map.ContainsKey(last):
                    map.Remove(last);
                    break;
                default:
                    throw new JsonException($"Cannot {op} {operation.Text("path")}.");
            }
            return keys[0];
        }

        private static int Index(string key) => int.Parse(key, NumberStyles.None, CultureInfo.InvariantCulture);

        private static string Unescape(string key) =>
            key.Replace("~1", "/", StringComparison.Ordinal).Replace("~0", "~", StringComparison.Ordinal);
    }
}
