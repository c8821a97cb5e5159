using System;
using System.IO;
using System.Net.WebSockets;
using System.Text;
using System.Threading;
using System.Threading.Tasks;

namespace Muster
{
    /// <summary>The default transport. It reads on the thread pool, so it answers pings while the game is busy.</summary>
    internal sealed class WebSocketTransport : ITransport
    {
        private readonly ClientWebSocket socket = new();
        private Task lastSend = Task.CompletedTask;

        public event Action? Opened;
        public event Action<string>? Received;
        public event Action? Closed;

        public void Open(Uri url) => Task.Run(() => CloseOnFailure(ReadAsync(url)));

        public void Send(string text) => lastSend = CloseOnFailure(SendAfterAsync(lastSend, text));

        public void Dispose() => socket.Dispose();

        private async Task ReadAsync(Uri url)
        {
            await socket.ConnectAsync(url, CancellationToken.None).ConfigureAwait(false);
            Opened?.Invoke();
            var buffer = new byte[16 * 1024];
            using var message = new MemoryStream();
            while (true)
            {
                var part = await socket.ReceiveAsync(buffer.AsMemory(), CancellationToken.None).ConfigureAwait(false);
                if (part.MessageType == WebSocketMessageType.Close) break;
                message.Write(buffer, 0, part.Count);
                if (!part.EndOfMessage) continue;
                Received?.Invoke(Encoding.UTF8.GetString(message.GetBuffer(), 0, (int)message.Length));
                message.SetLength(0);
            }
            Closed?.Invoke();
        }

        // A ClientWebSocket allows one send at a time.
        private async Task SendAfterAsync(Task earlier, string text)
        {
            await earlier.ConfigureAwait(false);
            var bytes = Encoding.UTF8.GetBytes(text).AsMemory();
            await socket.SendAsync(bytes, WebSocketMessageType.Text, true, CancellationToken.None).ConfigureAwait(false);
        }

        private async Task CloseOnFailure(Task work)
        {
            try
            {
                await work.ConfigureAwait(false);
            }
            catch (Exception)
            {
                Closed?.Invoke();
            }
        }
    }
}
