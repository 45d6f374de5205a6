/**
 * Lets a plugin talk to sourcemod-mcp: print, report errors, emit events, expose state and register scenarios.
 *
 * A plugin that includes this file loads and runs whether or not mcp_bridge.smx does. Call the MCP_ functions;
 * the MCPBridge_ natives behind them throw when the bridge is absent.
 */

#if defined _mcp_bridge_included
 #endinput
#endif
#define _mcp_bridge_included

/** The library to look for in OnLibraryAdded, which is called each time the bridge or your plugin loads. */
#define MCP_LIBRARY "mcp_bridge"

/** The size of a buffer for any event name, scenario name or key. */
#define MCP_NAME_SIZE 64

/** The size of a buffer for any message or value. */
#define MCP_TEXT_SIZE 1024

/**
 * Runs a scenario for the reproduce tool. The bridge owns both maps.
 *
 * @param params        The caller's parameters, each as a string. An object or array is given as JSON.
 * @param result        Strings and integers put here are returned to the caller.
 * @param error         Buffer for the reason of a failure.
 * @param maxlength     Size of the error buffer.
 * @return              True if the scenario ran, false otherwise.
 */
typedef MCPScenario = function bool (StringMap params, StringMap result, char[] error, int maxlength);

/**
 * Called in a plugin just before its state is read, so that it can call MCP_SetState with current values.
 */
forward void MCP_OnDumpState();

/** The native behind MCP_Print. */
native void MCPBridge_Print(const char[] text);

/** The native behind MCP_ReportError. */
native void MCPBridge_ReportError(const char[] message);

/** The native behind MCP_EmitEvent. */
native void MCPBridge_EmitEvent(const char[] name, StringMap fields);

/** The native behind MCP_SetState. */
native void MCPBridge_SetState(const char[] key, const char[] value);

/** The native behind MCP_RemoveState. */
native void MCPBridge_RemoveState(const char[] key);

/** The native behind MCP_RegisterScenario. */
native void MCPBridge_RegisterScenario(const char[] name, MCPScenario callback);

// SourceMod knows this only of natives that the asking plugin uses, so each function asks about its own.
stock bool MCPBridge_CanCall(const char[] name)
{
	return GetFeatureStatus(FeatureType_Native, name) == FeatureStatus_Available;
}

/**
 * Tells whether the bridge plugin is loaded. It need not be connected: it keeps events until it is.
 *
 * @return              True if the bridge is loaded.
 */
stock bool MCP_IsAvailable()
{
	return LibraryExists(MCP_LIBRARY);
}

/**
 * Sends a line of output from anywhere, a timer or hook included, as a plugin_print event.
 * Text that does not fit MCP_TEXT_SIZE is cut, and marked as cut.
 *
 * @param format        Formatting rules.
 * @param ...           Variable number of format parameters.
 */
stock void MCP_Print(const char[] format, any ...)
{
	if (MCPBridge_CanCall("MCPBridge_Print"))
	{
		char text[2 * MCP_TEXT_SIZE];
		VFormat(text, sizeof(text), format, 2);
		MCPBridge_Print(text);
	}
}

/**
 * Reports an error as an sm_error event, without stopping the caller.
 * Without the bridge it goes to SourceMod's error log.
 *
 * @param format        Formatting rules.
 * @param ...           Variable number of format parameters.
 */
stock void MCP_ReportError(const char[] format, any ...)
{
	char message[2 * MCP_TEXT_SIZE];
	VFormat(message, sizeof(message), format, 2);
	if (MCPBridge_CanCall("MCPBridge_ReportError"))
	{
		MCPBridge_ReportError(message);
	}
	else
	{
		LogError("%s", message);
	}
}

/**
 * Emits an event. The bridge adds the field "plugin", which holds the caller's file.
 *
 * @param name          Letters, digits and underscores.
 * @param fields        Up to 16 strings and integers, or null. The caller keeps the handle.
 * @error               A bad or built-in name, too many fields, a key or value that is too long, or an array.
 */
stock void MCP_EmitEvent(const char[] name, StringMap fields = null)
{
	if (MCPBridge_CanCall("MCPBridge_EmitEvent"))
	{
		MCPBridge_EmitEvent(name, fields);
	}
}

/**
 * Exposes a value to the dump_state tool, until it is removed or the caller unloads.
 * A value that does not fit MCP_TEXT_SIZE is cut, and then ends in "...".
 *
 * @param key           The value's name.
 * @param format        Formatting rules.
 * @param ...           Variable number of format parameters.
 * @error               A key that is too long, or more than 1,024 keys.
 */
stock void MCP_SetState(const char[] key, const char[] format, any ...)
{
	if (MCPBridge_CanCall("MCPBridge_SetState"))
	{
		char value[2 * MCP_TEXT_SIZE];
		VFormat(value, sizeof(value), format, 3);
		MCPBridge_SetState(key, value);
	}
}

/**
 * Stops exposing a value.
 *
 * @param key           The value's name.
 */
stock void MCP_RemoveState(const char[] key)
{
	if (MCPBridge_CanCall("MCPBridge_RemoveState"))
	{
		MCPBridge_RemoveState(key);
	}
}

/**
 * Offers a scenario to the reproduce tool, until the caller unloads.
 * Call it from OnLibraryAdded, so that it outlives a reload of the bridge.
 *
 * @param name          Letters, digits and underscores.
 * @param callback      Runs the scenario.
 * @error               A bad name, or one that the bridge or another plugin has.
 */
stock void MCP_RegisterScenario(const char[] name, MCPScenario callback)
{
	if (MCPBridge_CanCall("MCPBridge_RegisterScenario"))
	{
		MCPBridge_RegisterScenario(name, callback);
	}
}

// The rest are for tests. run_tests compiles them into each test file, so they work without the bridge, and nowhere else.
#if !defined _mcp_test_runner_included

/**
 * The next step of a test.
 *
 * @param data          The value given to MCP_After.
 */
typedef MCPStep = function void (any data);

/**
 * Looks at an event that a test waits for. It may assert, and wait again.
 *
 * @param event         The event, which has fired.
 * @return              True if it is the awaited one, false to go on waiting.
 */
typedef MCPEventCheck = function bool (Event event);

/**
 * In a test of run_tests: calls a step after a time, and keeps the test going until then.
 *
 * @param seconds       The delay, as for CreateTimer.
 * @param step          May assert, and wait again.
 * @param data          Passed to the step.
 * @error               No test is running, or it already waits for 32 things.
 */
native void MCP_After(float seconds, MCPStep step, any data = 0);

/**
 * In a test of run_tests: keeps the test going until a game event fires. Call it before you cause the event.
 *
 * @param name          The event's name.
 * @param check         Picks the event and checks it. Without one, the first event of that name ends the wait.
 * @param timeout       Seconds after which the test fails.
 * @error               The game has no such event, no test is running, or it already waits for 32 things.
 */
native void MCP_WaitForEvent(const char[] name, MCPEventCheck check = INVALID_FUNCTION, float timeout = 5.0);

/**
 * In a test of run_tests: keeps the test going until MCP_Done is called, from a timer, a query or any other callback.
 *
 * @param timeout       Seconds after which the test fails.
 * @return              The number to give to MCP_Done.
 * @error               No test is running, or it already waits for 32 things.
 */
native int MCP_Wait(float timeout = 5.0);

/**
 * Ends a wait. A test passes once all its waits have ended, unless it has failed.
 *
 * @param wait          From MCP_Wait. One that has ended, or whose test has, is ignored.
 */
native void MCP_Done(int wait);

#endif

public SharedPlugin __pl_mcp_bridge =
{
	name = MCP_LIBRARY,
	file = "mcp_bridge.smx",
	required = 0,
};

public void __pl_mcp_bridge_SetNTVOptional()
{
	MarkNativeAsOptional("MCPBridge_Print");
	MarkNativeAsOptional("MCPBridge_ReportError");
	MarkNativeAsOptional("MCPBridge_EmitEvent");
	MarkNativeAsOptional("MCPBridge_SetState");
	MarkNativeAsOptional("MCPBridge_RemoveState");
	MarkNativeAsOptional("MCPBridge_RegisterScenario");
}
