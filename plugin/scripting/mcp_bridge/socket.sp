// Keeps a connection to the host: dialling, the greeting, and starting over.

#define REDIAL_SECONDS 2.0
#define GREETING_SECONDS 4.0

// The extension drops what a full send buffer does not take.
#define SEND_BUFFER_BYTES (1 << 20)

enum SocketState
{
	Socket_Unavailable,
	Socket_Disconnected,
	Socket_Connecting,
	Socket_Connected
}

SocketState g_socketState;
char g_socketError[256];

// The host's name for the connection.
char g_connection[MAX_ID + 1];

static ConVar s_host;
static ConVar s_port;
static bool s_configured;

static Handle s_socket;
static float s_dialedAt = -REDIAL_SECONDS;

void Socket_Init()
{
	s_host = CreateConVar("mcp_bridge_host", "127.0.0.1", "Address that sourcemod-mcp listens on");
	s_port = CreateConVar("mcp_bridge_port", "27100", "Port that sourcemod-mcp listens on", _, true, 1.0, true, 65535.0);
	s_host.AddChangeHook(OnAddressChanged);
	s_port.AddChangeHook(OnAddressChanged);
	g_socketState = SocketNatives_Available() ? Socket_Disconnected : Socket_Unavailable;
	Inbox_Init();
	Outbox_Init();
	Session_Init();
}

// Servers that share a game folder must not dial one host, so each may have a config named after its port.
void Socket_ChooseConfig()
{
	char own[32], path[PLATFORM_MAX_PATH];
	ConVar gamePort = FindConVar("hostport");
	Format(own, sizeof(own), "mcp_bridge_%d", gamePort ? gamePort.IntValue : 0);
	Format(path, sizeof(path), "cfg/sourcemod/%s.cfg", own);
	AutoExecConfig(true, FileExists(path) ? own : "mcp_bridge");
}

// Dialling any earlier would take our token to the default address.
public void OnConfigsExecuted()
{
	s_configured = true;
}

static void OnAddressChanged(ConVar cvar, const char[] before, const char[] after)
{
	Socket_Reconnect();
}

void Socket_Reconnect()
{
	Socket_Drop("");
	s_dialedAt = -REDIAL_SECONDS;
}

// Gives the connection up. The next frame closes it, when no callback or job is using it.
void Socket_Drop(const char[] format, any ...)
{
	VFormat(g_socketError, sizeof(g_socketError), format, 2);
	if (g_socketState != Socket_Unavailable)
	{
		g_socketState = Socket_Disconnected;
	}
}

void Socket_GetAddress(char[] address, int maxlength)
{
	s_host.GetString(address, maxlength);
	Format(address, maxlength, "%s:%d", address, s_port.IntValue);
}

void Socket_RunFrame()
{
	// An extension that is unloaded takes its handles with it, and calls nothing back.
	if (s_socket && !SocketNatives_Available())
	{
		s_socket = null;
		g_socketState = Socket_Unavailable;
		Close();
	}
	if (g_socketState >= Socket_Connecting)
	{
		Session_RunFrame();
	}
	if (g_socketState == Socket_Connected)
	{
		return;
	}

	float waited = GetEngineTime() - s_dialedAt;
	if (g_socketState == Socket_Connecting)
	{
		if (waited < GREETING_SECONDS)
		{
			return;
		}
		Socket_Drop("No welcome within %.0f s", GREETING_SECONDS);
	}
	if (s_socket)
	{
		Close();
	}
	if (s_configured && waited >= REDIAL_SECONDS)
	{
		Dial();
	}
}

void Socket_Send(const char[] data, int size)
{
	if (SocketNatives_Available() && SocketIsConnected(s_socket))
	{
		SocketSend(s_socket, data, size);
	}
}

// Judges the host's first message, which is parsed.
void Socket_HandleGreeting(const char[] type)
{
	char text[sizeof(g_socketError)];
	JsonValue payload = JSON_ROOT.Get("payload");
	JsonValue token = payload.Get("token");
	int protocol;
	if (StrEqual(type, "refused"))
	{
		payload.Get("error").ToString(text, sizeof(text));
		Socket_Drop("Refused: %s", text);
	}
	else if (!StrEqual(type, "welcome"))
	{
		Socket_Drop("The host sent no welcome");
	}
	else if (token.Present && !token.ToString(text, sizeof(text)) || !StrEqual(text, g_serverToken))
	{
		Socket_Drop("The host's token is not the server token in %s", TOKENS_FILE);
	}
	else if (!payload.Get("protocol").ToInt(protocol) || protocol != PROTOCOL)
	{
		Socket_Drop("The host speaks protocol %d, not %d; run sourcemod-mcp init again", protocol, PROTOCOL);
	}
	else
	{
		g_socketState = Socket_Connected;
		g_socketError[0] = g_connection[0] = '\0';
		payload.Get("connection").ToString(g_connection, sizeof(g_connection));
	}
}

static void Close()
{
	delete s_socket;
	Inbox_Clear();
	Outbox_Clear();
	Session_Clear();
}

static void Dial()
{
	s_dialedAt = GetEngineTime();
	if (!SocketNatives_Available())
	{
		g_socketState = Socket_Unavailable;
		return;
	}
	g_socketState = Socket_Disconnected;

	char host[256];
	s_host.GetString(host, sizeof(host));
	Tokens_Read();
	if (!g_serverToken[0] && !IsLoopback(host))
	{
		Socket_Drop("Only a loopback address is dialled without tokens in %s", TOKENS_FILE);
		return;
	}
	g_socketState = Socket_Connecting;
	s_socket = SocketCreate(SOCKET_TCP, OnError);
	SocketConnect(s_socket, OnConnect, OnReceive, OnDisconnect, host, s_port.IntValue);
}

static bool IsLoopback(const char[] host)
{
	// A name such as 127.example.com could lead anywhere.
	int end;
	while (host[end] == '.' || IsCharNumeric(host[end]))
	{
		end++;
	}
	return StrEqual(host, "localhost", false) || !host[end] && strncmp(host, "127.", 4) == 0;
}

static void OnConnect(Handle socket, any arg)
{
	if (g_socketState != Socket_Connecting)
	{
		return;
	}
	SocketSetOption(socket, SOCKET_OPTION_KEEP_ALIVE, true);
	SocketSetOption(socket, SOCKET_OPTION_SEND_BUFFER, SEND_BUFFER_BYTES);

	JsonWriter hello;
	hello.Reset(new DataPack());
	hello.Open("{\"id\":\"\",\"type\":\"hello\",\"action\":\"\",\"payload\":{");
	hello.Int("protocol", PROTOCOL);
	hello.String("version", BRIDGE_VERSION);
	hello.String("boot", g_boot);
	hello.String("token", g_pluginToken);
	hello.Close("}}");
	hello.Spill();
	hello.parts.Reset();
	Outbox_Add(hello.parts, hello.spilled);
}

static void OnReceive(Handle socket, const char[] data, int size, any arg)
{
	if (g_socketState >= Socket_Connecting)
	{
		Budget_Resume();
		Inbox_Receive(data, size);
		Budget_Pause();
	}
}

static void OnDisconnect(Handle socket, any arg)
{
	if (g_socketState >= Socket_Connecting)
	{
		Socket_Drop("The host closed the connection");
	}
}

static void OnError(Handle socket, int type, int code, any arg)
{
	if (g_socketState >= Socket_Connecting)
	{
		Socket_Drop("%s (system error %d)", g_socketState == Socket_Connected ? "The connection broke" : "Could not connect", code);
	}
}
