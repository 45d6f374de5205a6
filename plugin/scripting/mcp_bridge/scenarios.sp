// The reproduce action, and the scenarios that other plugins register.

enum struct Scenario
{
	char name[MCP_NAME_SIZE];
	Handle plugin; // null for one of ours, whose callback is a FirstStep
	Function callback;
}

static ArrayList s_scenarios;

void Scenarios_Init()
{
	s_scenarios = new ArrayList(sizeof(Scenario));
	Register("force_round_start", null, Scenario_ForceRoundStart);
	Register("spawn_bot", null, Scenario_SpawnBot);
	CreateNative("MCPBridge_RegisterScenario", Native_RegisterScenario);
}

void Scenarios_Forget(Handle plugin)
{
	int index;
	while (plugin && (index = s_scenarios.FindValue(plugin, Scenario::plugin)) >= 0)
	{
		s_scenarios.Erase(index);
	}
}

Progress Scenarios_Run(JsonValue payload)
{
	char name[MCP_NAME_SIZE];
	if (!ReadString(payload, "scenario", name, sizeof(name)))
	{
		return Progress_Done;
	}
	int index = s_scenarios.FindString(name);
	if (index < 0)
	{
		return FailUnknown(name);
	}
	JsonValue params = payload.Get("params");
	if (params.Present && params.Kind != Json_Object)
	{
		return Fail("params: must be an object");
	}

	Scenario scenario;
	s_scenarios.GetArray(index, scenario);
	g_reply.String("scenario", name);
	if (scenario.plugin)
	{
		return RunForeign(scenario, params);
	}
	return Job_CallFirstStep(scenario.callback, params);
}

static Progress FailUnknown(const char[] name)
{
	char known[ERROR_SIZE], other[MCP_NAME_SIZE];
	for (int i = 0; i < s_scenarios.Length; i++)
	{
		s_scenarios.GetString(i, other, sizeof(other));
		if (strlen(known) > sizeof(known) - 4 * MCP_NAME_SIZE)
		{
			Format(known, sizeof(known), "%s and %d more", known, s_scenarios.Length - i);
			break;
		}
		Format(known, sizeof(known), i == 0 ? "%s%s" : "%s, %s", known, other);
	}
	return Fail("Unknown scenario: %s. Known scenarios: %s", name, known);
}

static Progress RunForeign(const Scenario scenario, JsonValue params)
{
	StringMap strings = Job_Own(new StringMap());
	if (!ReadParams(params, strings))
	{
		return Progress_Done;
	}

	char error[ERROR_SIZE];
	bool succeeded;
	StringMap result = Job_Own(new StringMap());
	Budget_Pause();
	Call_StartFunction(scenario.plugin, scenario.callback);
	Call_PushCell(strings);
	Call_PushCell(result);
	Call_PushStringEx(error, sizeof(error), SM_PARAM_STRING_COPY, SM_PARAM_COPYBACK);
	Call_PushCell(sizeof(error));
	bool threw = Call_Finish(succeeded) != SP_ERROR_NONE;
	Budget_Resume();

	if (threw || !succeeded)
	{
		return Fail("Scenario %s failed: %s", scenario.name, threw ? "it threw an exception" : error[0] ? error : "it gave no reason");
	}
	result.Remove("scenario");
	return ReplyWithEntries(result);
}

static bool ReadParams(JsonValue params, StringMap strings)
{
	char name[MCP_NAME_SIZE], text[MCP_TEXT_SIZE];
	for (JsonValue key = params.FirstKey; key.Present; key = key.NextKey)
	{
		if (!key.ToString(name, sizeof(name)))
		{
			Fail("params: a key must be at most %d bytes, without NUL", sizeof(name) - 1);
			return false;
		}
		JsonValue value = key.Value;
		if (!(value.Kind == Json_String ? value.ToString(text, sizeof(text)) : value.ToSource(text, sizeof(text))))
		{
			Fail("params.%s: must be at most %d bytes, without NUL", name, sizeof(text) - 1);
			return false;
		}
		strings.SetString(name, text);
	}
	return true;
}

static void Register(const char[] name, Handle plugin, Function callback)
{
	Scenario scenario;
	strcopy(scenario.name, sizeof(scenario.name), name);
	scenario.plugin = plugin;
	scenario.callback = callback;
	int index = s_scenarios.FindString(name);
	s_scenarios.SetArray(index < 0 ? s_scenarios.Push(0) : index, scenario);
}

static any Native_RegisterScenario(Handle plugin, int params)
{
	char name[2 * MCP_NAME_SIZE];
	if (!GetNativeName(1, name, sizeof(name)))
	{
		return 0;
	}
	int index = s_scenarios.FindString(name);
	if (index >= 0 && s_scenarios.Get(index, Scenario::plugin) != plugin)
	{
		return ThrowNativeError(SP_ERROR_NATIVE, "Another plugin has a scenario named %s", name);
	}
	Register(name, plugin, GetNativeFunction(2));
	return 0;
}
