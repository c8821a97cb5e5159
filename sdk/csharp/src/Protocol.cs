using Newtonsoft.Json;
using Newtonsoft.Json.Linq;

namespace Muster
{
    /// <summary>A call's request, for <see cref="MusterClient.CallAsync"/>.</summary>
    public abstract class CallRequest<TReply>
    {
        internal abstract string Call { get; }
    }

    /// <summary>A fact in a lobby's history. Match on its class.</summary>
    public abstract class LobbyEvent
    {
        /// <summary>Its name in the protocol.</summary>
        public abstract string Type { get; }
    }

    /// <summary>An event from a later release.</summary>
    public sealed class UnknownEvent : LobbyEvent
    {
        internal UnknownEvent(JObject fields) => Fields = fields;

        /// <inheritdoc/>
        public override string Type => Fields.Text("type");

        /// <summary>The event as it came.</summary>
        public JObject Fields { get; }
    }

    /// <summary>A team's index, or text that is tried as its tag, its name and then its index.</summary>
    [JsonConverter(typeof(Json.TeamRefConverter))]
    public readonly struct TeamRef
    {
        internal TeamRef(JToken value) => Value = value;

        internal JToken? Value { get; }

        /// <summary>The team with this index.</summary>
        public static implicit operator TeamRef(int index) => new(index);

        /// <summary>The team with this tag or name.</summary>
        public static implicit operator TeamRef(string name) => new(name);
    }

    /// <summary>Who gets a relay.</summary>
    public sealed class Recipient
    {
        private Recipient(JToken value) => Value = value;

        /// <summary>Every member, the sender too.</summary>
        public static Recipient All { get; } = new("all");

        /// <summary>The sender's team, the sender too.</summary>
        public static Recipient Team { get; } = new("team");

        internal JToken Value { get; }

        /// <summary>One member.</summary>
        public static Recipient Player(string id) => new(new JObject { ["player"] = id });
    }
}
