using System;
using System.Threading;
using System.Threading.Tasks;
using Newtonsoft.Json.Linq;

namespace Muster
{
    /// <summary>A lobby that the client has joined or watches. It stays current until its <see cref="Left"/> event.</summary>
    public sealed partial class Lobby
    {
        private readonly MusterClient client;
        private JObject views;
        private bool hasLeft;

        internal Lobby(MusterClient client, string id, JObject frame)
        {
            (this.client, Id, views) = (client, id, (JObject)frame["state"]!);
            State = new LobbyState(views, null, _ => true);
            Revision = frame["revision"].Read<long>();
        }

        /// <summary>The lobby's id.</summary>
        public string Id { get; }

        /// <summary>The lobby as it is now.</summary>
        public LobbyState State { get; private set; }

        /// <summary>The revision of <see cref="State"/>.</summary>
        public long Revision { get; private set; }

        /// <summary>The client's own player. A spectator or a server has none.</summary>
        public Player? Me => State.Roster.Players.Find(player => player.Id == client.PlayerId);

        /// <summary>The time until the present turn, stage, countdown or start timer ends, on the service's clock. Null if none runs.</summary>
        public TimeSpan? TimeLeft
        {
            get
            {
                var left = (State.Countdown.Deadline ?? State.Match.Deadline ?? State.Countdown.StartsAt) - client.Now;
                return left < TimeSpan.Zero ? TimeSpan.Zero : left;
            }
        }

        /// <summary>Whole seconds until players spawn, rounded up; 0 once the match has started; otherwise -1.</summary>
        public int SpawnDelay => State.Countdown switch
        {
            { Phase: Phase.Started } => 0,
            { Deadline: null } => -1,
            _ => (int)Math.Ceiling(TimeLeft.GetValueOrDefault().TotalSeconds),
        };

        /// <summary>The colour in which the client's player sees another.</summary>
        public string ColorOf(Player player)
        {
            var freeForAll = State.Lobby.Settings.SingleTeam && State.Roster.FriendlyFire;
            return player.Id == client.PlayerId || (OnMyTeam(player) && !freeForAll) ? State.Roster.OwnColor : State.Roster.EnemyColor;
        }

        /// <summary>Whether the client's player can damage another.</summary>
        public bool CanDamage(Player player) => player.Id != client.PlayerId && (!OnMyTeam(player) || State.Roster.FriendlyFire);

        /// <summary>Sends a command, which runs once however often the connection is lost. The state shows it before the task completes.</summary>
        public Task<CommandReply> SendAsync(Command command, CancellationToken cancellationToken = default) =>
            client.RequestAsync(Frame(command), Json.Read<CommandReply>, cancellationToken);

        /// <summary>Makes a choice in the draft's present turn, or only hovers over it. A null choice passes a ban.</summary>
        public Task<CommandReply> ChooseAsync(string? choice, bool hover = false, CancellationToken cancellationToken = default) =>
            SendAsync(new ChooseCommand { Turn = State.Draft.Turn ?? 0, Choice = choice, Lock = !hover }, cancellationToken);

        /// <summary>Says that the player has loaded the match.</summary>
        public Task<CommandReply> LoadedAsync(CancellationToken cancellationToken = default) =>
            SendAsync(new LoadedCommand { Attempt = State.Match.Attempt }, cancellationToken);

        /// <summary>Passes up to 4 KiB of JSON to members. It is not stored, and not sent again after a lost connection.</summary>
        public Task RelayAsync(Recipient to, JToken data, CancellationToken cancellationToken = default)
        {
            var frame = new JObject { ["op"] = "relay", ["lobby"] = Id, ["to"] = to.Value.DeepClone(), ["data"] = data.DeepClone() };
            return client.RequestAsync(frame, reply => reply, cancellationToken, Delivery.Once);
        }

        /// <summary>A player gives up their seat. A server stops watching.</summary>
        public async Task LeaveAsync(CancellationToken cancellationToken = default)
        {
            var frame = client.PlayerId is null ? new JObject { ["op"] = "unwatch", ["lobby"] = Id } : Frame(new LeaveCommand());
            try
            {
                await client.RequestAsync(frame, reply => reply, cancellationToken);
            }
            catch (MusterException error) when (error.MeansNoSeat)
            {
                // The seat is gone already.
            }
            client.Post(() => End("left"));
        }

        /// <summary>Takes the seat, or the watch, over to the present socket.</summary>
        internal void Resume(long after)
        {
            var frame = client.PlayerId is null ? Json.Write(new { op = "watch", lobby = Id, after }) : Frame(new JoinCommand { Returning = true });
            client.Outbox.Add(frame, Delivery.Resume, (_, error) =>
            {
                var code = (error as MusterException)?.Code;
                if (code is null) AnnounceUi();
                else if (code is not (ClientCode.Disconnected or ClientCode.Closed)) End(code == Code.LobbyClosed ? "closed" : "seat_lost");
            });
        }

        /// <summary>Releases the player's notifications. A refusal means that there is no UI, or a later travel.</summary>
        internal void AnnounceUi()
        {
            if (!client.Options.UiReady || client.PlayerId is null || hasLeft) return;
            client.Outbox.Add(Frame(new UiReadyCommand { Epoch = State.Lobby.Epoch }), Delivery.Reliable);
        }

        internal void End(string reason, string? note = null)
        {
            if (hasLeft) return;
            hasLeft = true;
            client.Forget(this);
            CheckRelease();
            client.Post(() => Left?.Invoke(reason, note));
        }

        private JObject Frame(Command command)
        {
            var fields = Json.Write(command);
            if (server is not null) fields["server"] ??= server;
            return MusterClient.CommandFrame(Id, fields);
        }

        private bool OnMyTeam(Player player) => player.Team >= 0 && player.Team == Me?.Team;
    }
}
