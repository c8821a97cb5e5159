using System;
using System.Net.Http;
using System.Text;
using System.Threading;
using System.Threading.Tasks;
using Newtonsoft.Json.Linq;

namespace Muster
{
    /// <summary>A player who needs no account. The service must run with --guests. It uses HttpClient, which Unity's web builds lack.</summary>
    public sealed class Guest
    {
        private static readonly HttpClient Http = new() { Timeout = TimeSpan.FromSeconds(10) };

        private readonly Uri url;
        private readonly string name;

        /// <summary>Makes a guest with a name, at an address such as https://lobbies.example.com.</summary>
        public Guest(string url, string name) => (this.url, this.name) = (new Uri(url.TrimEnd('/') + "/v1/guests"), name);

        /// <summary>The newest token. Save it, and set it at the game's next start, to be the same player.</summary>
        public string? Token { get; set; }

        /// <summary>A <see cref="TokenSource"/> that renews the guest, or makes a new one if the service has forgotten them.</summary>
        public async Task<string> GetTokenAsync(CancellationToken cancellationToken)
        {
            try
            {
                if (Token is not null) return Token = await PostAsync(new JObject { ["token"] = Token }, cancellationToken);
            }
            catch (MusterException error) when (error.Code is Code.Unauthorized or "token_expired")
            {
                Token = null;
            }
            return Token = await PostAsync(new JObject { ["name"] = name }, cancellationToken);
        }

        private async Task<string> PostAsync(JObject body, CancellationToken cancellationToken)
        {
            using var content = new StringContent(body.ToString(), Encoding.UTF8, "application/json");
            using var response = await Http.PostAsync(url, content, cancellationToken);
            var reply = Json.Parse(await response.Content.ReadAsStringAsync());
            return reply["error"] is JObject error ? throw MusterException.From(error) : reply.Text("token");
        }
    }
}
