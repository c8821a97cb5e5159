using System;

namespace Muster
{
    /// <summary>
    /// One WebSocket. The client makes a new one for each connection, and disposes of it to close it.
    /// The events may be raised on any thread.
    /// </summary>
    public interface ITransport : IDisposable
    {
        /// <summary>The socket is open.</summary>
        event Action Opened;

        /// <summary>A whole text message has arrived.</summary>
        event Action<string> Received;

        /// <summary>The socket has closed, or could not be opened.</summary>
        event Action Closed;

        /// <summary>Begins to connect, and returns at once.</summary>
        void Open(Uri url);

        /// <summary>Queues a text message, and returns at once.</summary>
        void Send(string text);
    }
}
