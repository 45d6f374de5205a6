// What we use of the socket extension, declared here so that the plugin compiles and loads without it.

#define SOCKET_TCP 1
#define SOCKET_OPTION_KEEP_ALIVE 6
#define SOCKET_OPTION_SEND_BUFFER 9

typedef SocketChanged = function void (Handle socket, any arg);
typedef SocketReceived = function void (Handle socket, const char[] data, int size, any arg);
typedef SocketFailed = function void (Handle socket, int type, int code, any arg);

native Handle SocketCreate(int protocol, SocketFailed onError);
native void SocketConnect(Handle socket, SocketChanged onConnect, SocketReceived onReceive, SocketChanged onDisconnect,
	const char[] host, int port);
native bool SocketIsConnected(Handle socket);
native void SocketSend(Handle socket, const char[] data, int size);
native void SocketSetOption(Handle socket, int option, int value);

public Extension __ext_socket =
{
	name = "Socket",
	file = "socket.ext",
	autoload = 1,
	required = 0,
};

static const char s_natives[][] = {"SocketCreate", "SocketConnect", "SocketIsConnected", "SocketSend", "SocketSetOption"};

void SocketNatives_Init()
{
	for (int i = 0; i < sizeof(s_natives); i++)
	{
		MarkNativeAsOptional(s_natives[i]);
	}
}

// Asks for the natives, because an unrelated extension has the same file name.
bool SocketNatives_Available()
{
	for (int i = 0; i < sizeof(s_natives); i++)
	{
		if (GetFeatureStatus(FeatureType_Native, s_natives[i]) != FeatureStatus_Available)
		{
			return false;
		}
	}
	return true;
}
