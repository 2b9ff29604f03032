"""The whole config file."""

from pydantic import Field

from sayso.config.coding import CodingSettings
from sayso.config.desktop import DesktopSettings
from sayso.config.goal import GoalSettings
from sayso.config.guard import GuardSettings
from sayso.config.inspection import InspectionSettings
from sayso.config.listen import ListenSettings
from sayso.config.mcp import McpSettings
from sayso.config.meeting import MeetingSettings
from sayso.config.memory import MemorySettings
from sayso.config.model import ModelSettings
from sayso.config.persona import ChosenLanguage, ChosenPersona, Persona, PersonaSettings
from sayso.config.router import RouterSettings
from sayso.config.section import Section
from sayso.config.servers import ServerSettings
from sayso.config.vision import VisionSettings
from sayso.config.voice import AudioSettings, EarSettings, MouthSettings, VoiceSettings
from sayso.config.wake import WakeSettings
from sayso.config.watch import SpeakFirstSettings, WatchSettings
from sayso.config.weather import WeatherSettings
from sayso.config.web import WebSettings
from sayso.config.web_search import WebSearchSettings
from sayso.core.locales import system_language


class Settings(Section):
    personas: dict[str, Persona] = Field(default_factory=dict, description="Characters to choose from, by name.")
    persona: ChosenPersona = Field(default_factory=PersonaSettings)
    language: ChosenLanguage = Field(
        default_factory=system_language, description="A code such as en, zh, zh-TW or ru, or auto. Unset: the system's."
    )
    audio: AudioSettings = Field(default_factory=AudioSettings)
    ear: EarSettings = Field(default_factory=EarSettings)
    wake: WakeSettings = Field(default_factory=WakeSettings)
    listen: ListenSettings = Field(default_factory=ListenSettings)
    meeting: MeetingSettings = Field(default_factory=MeetingSettings)
    mouth: MouthSettings = Field(default_factory=MouthSettings)
    voices: dict[str, VoiceSettings] = Field(default_factory=dict, description="Voices of your own, by name.")
    model: ModelSettings = Field(default_factory=ModelSettings)
    guard: GuardSettings = Field(default_factory=GuardSettings)
    router: RouterSettings = Field(default_factory=RouterSettings)
    memory: MemorySettings = Field(default_factory=MemorySettings)
    desktop: DesktopSettings = Field(default_factory=DesktopSettings)
    mcp: McpSettings = Field(default_factory=McpSettings)
    web: WebSettings = Field(default_factory=WebSettings)
    weather: WeatherSettings = Field(default_factory=WeatherSettings)
    web_search: WebSearchSettings = Field(default_factory=WebSearchSettings)
    vision: VisionSettings = Field(default_factory=VisionSettings)
    watch: WatchSettings = Field(default_factory=WatchSettings)
    speak_first: SpeakFirstSettings = Field(default_factory=SpeakFirstSettings)
    goal: GoalSettings = Field(default_factory=GoalSettings)
    coding: CodingSettings = Field(default_factory=CodingSettings)
    inspection: InspectionSettings = Field(default_factory=InspectionSettings)
    servers: dict[str, ServerSettings] = Field(default_factory=dict, description="MCP servers whose tools Sayso uses.")
