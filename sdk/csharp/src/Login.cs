using System;
using System.Threading;
using System.Threading.Tasks;

namespace Muster
{
    /// <summary>The token, and when to ask the game for the next.</summary>
    internal sealed class Login : IDisposable
    {
        private const double SoonestRenewal = 1;

        private readonly TokenSource source;
        private readonly CancellationTokenSource closing = new();
        private Task<string>? asking;
        private double expiresAt = double.PositiveInfinity;

        public Login(TokenSource source) => this.source = source;

        public enum Answer { Pending, Given, Failed }

        public string? Token { get; private set; }

        /// <summary>A sentence on why the game gave no token when it was last asked. Empty if it gave one.</summary>
        public string Problem { get; private set; } = "";

        /// <summary>Whether the service has ever welcomed the present token.</summary>
        public bool Accepted { get; private set; }

        /// <summary>When to renew, on the local clock. It is infinite while none is planned.</summary>
        public double RenewAt { get; private set; } = double.PositiveInfinity;

        /// <summary>Asks the game for a token, or looks at how the asking goes.</summary>
        public Answer Ask(double now)
        {
            asking ??= AskAsync();
            if (!asking.IsCompleted) return Answer.Pending;
            var answer = asking;
            asking = null;
            RenewAt = double.PositiveInfinity;
            Problem = "";
            if (!answer.IsCompletedSuccessfully)
            {
                Problem = $" Getting a token failed: {answer.Exception?.InnerException?.Message ?? "it was cancelled."}";
                PlanRenewal(now);
                return Answer.Failed;
            }
            (Token, Accepted) = (answer.Result, false);
            return Answer.Given;
        }

        public void Welcomed(double now, double lifeLeft)
        {
            (Accepted, expiresAt) = (true, now + lifeLeft);
            if (double.IsInfinity(RenewAt)) PlanRenewal(now);
        }

        public void Forget() => Token = null;

        public void Dispose()
        {
            closing.Cancel();
            closing.Dispose();
        }

        private void PlanRenewal(double now) => RenewAt = now + Math.Max(SoonestRenewal, (expiresAt - now) / 2);

        // As an async method it turns a source that throws into a task that has failed.
        private async Task<string> AskAsync() => await source(closing.Token);
    }
}
