#include "secrets/formats.h"

#include <algorithm>
#include <array>

namespace discern::secrets {
namespace {

// Lengths are lower bounds wherever the prefix is distinctive, since vendors lengthen their tokens.
// Where two entries match, the earlier one names the kind.
constexpr auto kPrefixed = std::to_array<Format>({
    // Models and data services.
    {"anthropic_key", "sk-ant-", "[a-z]{3,5}[0-9]{2}-&{20,}"},
    {"openai_key", "sk-proj- sk-svcacct- sk-admin- sk-None-", "&{20,}"},
    {"openrouter_key", "sk-or-v1-", "@{32,}"},
    {"langfuse_key", "sk-lf-", "[0-9a-f-]{36}"},
    {"api_key", "sk-", "&{20,}"},
    {"huggingface_token", "hf_ api_org_", "@{30,}"},
    {"groq_key", "gsk_", "@{40,}"},
    {"xai_key", "xai-", "@{40,}"},
    {"perplexity_key", "pplx-", "@{40,}"},
    {"replicate_token", "r8_", "@{35,}"},
    {"cerebras_key", "csk-", "[a-z0-9]{40,}"},
    {"fireworks_key", "fw_", "@{22,}"},
    {"nvidia_key", "nvapi-", "&{50,}"},
    {"together_key", "tgp_v1_", "&{40,}"},
    {"anyscale_key", "esecret_", "@{20,}"},
    {"langsmith_key", "lsv2_pt_ lsv2_sk_", "#{32}_#{10}"},
    {"llamacloud_key", "llx-", "@{44,}"},
    {"pinecone_key", "pcsk_", "&{50,}"},
    {"tavily_key", "tvly-", "&{28,}"},
    {"firecrawl_key", "fc-", "#{32}"},
    {"jina_key", "jina_", "&{50,}"},
    {"voyage_key", "pa-", "&{43}"},
    {"wandb_key", "wandb_v1_", "&{40,}"},
    {"runpod_key", "rpa_", "@{40,}"},
    {"e2b_key", "e2b_", "#{40}"},
    {"apify_token", "apify_api_", "@{30,}"},
    {"databricks_token", "dapi dose", "#{32}(?:-[0-9])?"},
    {"prefect_key", "pnu_ pnb_", "@{36}"},
    {"dbt_token", "dbtc_ dbtu_", "&{30,}"},
    // Clouds and hosting.
    {"aws_access_key", "AKIA ASIA ABIA ACCA", "[A-Z0-9]{16}"},
    {"aws_session_token", "IQoJb3JpZ2lu FwoGZXIvYXdz FQoGZXIvYXdz", "!{60,}=*"},
    {"aws_bedrock_key", "ABSKQmVkcm9j bedrock-api-key-", "!{60,}=*"},
    {"aws_appsync_key", "da2-", "[a-z0-9]{26}"},
    {"amazon_mws_token", "amzn.mws.", "[0-9a-f-]{36}"},
    {"google_api_key", "AIza", "&{35,}"},
    {"google_oauth_secret", "GOCSPX-", "&{24,}"},
    {"google_access_token", "ya29.", R"((?:[a-z]\.)?&{30,})"},
    {"google_refresh_token", "1//0", "&{40,}"},
    {"alibaba_access_key", "LTAI", "@{12,20}"},
    {"tencent_secret_id", "AKID", "@{32}"},
    {"yandex_key", "AQVN", "&{35,38}"},
    {"yandex_token", "y0_", "&{50,}"},
    {"digitalocean_token", "dop_v1_ doo_v1_ dor_v1_", "#{64}"},
    {"cloudflare_token", "cfut_ cfat_ cfk_", "@{40,}"},
    {"cloudflare_origin_key", "v1.0-", "#{24}-#{100,}"},
    {"heroku_key", "HRKU-", "&{36,}"},
    {"fly_token", "fo1_ fm1a_ fm1r_ fm2_", "[A-Za-z0-9+/_-]{40,}=*"},
    {"netlify_token", "nfp_ nfc_ nfo_ nfu_ nfb_", "@{36,}"},
    {"vercel_token", "vcp_ vci_ vca_ vcr_ vck_", "@{24,}"},
    {"vercel_blob_token", "vercel_blob_rw_", "&{30,}"},
    {"render_key", "rnd_", "@{26,}"},
    {"deno_token", "ddp_ ddo_", "@{36,}"},
    {"scalingo_token", "tk-us-", "&{48}"},
    {"openshift_token", "sha256~", "&{43}"},
    {"tailscale_key", "tskey-", "&{24,}"},
    {"pulumi_token", "pul-", "#{40}"},
    {"infracost_key", "ico-", "@{32}"},
    // Databases and stores of secrets.
    {"supabase_token", "sbp_", "(?:oauth_|v0_)?@{40}"},
    {"supabase_key", "sb_secret_", "&{24,}"},
    {"planetscale_token", "pscale_tkn_ pscale_pw_ pscale_oauth_", "&{32,}"},
    {"neon_key", "napi_", "[a-z0-9]{60,}"},
    {"neon_password", "npg_", "@{12,}"},
    {"aiven_password", "AVNS_", "&{16,}"},
    {"mongodb_atlas_secret", "mdb_sa_sk_", "&{30,}"},
    {"cockroach_key", "CCDB1_", "&{40,}"},
    {"xata_key", "xau_", "@{30,}"},
    {"astra_token", "AstraCS:", "@{20,}:#{64}"},
    {"confluent_secret", "cflt", "!{60}"},
    {"vault_token", "hvs. hvb. hvr.", "&{24,}"},
    {"doppler_token", "dp.pt. dp.st. dp.sa. dp.ct. dp.scim. dp.audit.", R"((?:&{2,35}\.)?@{40,})"},
    {"onepassword_token", "ops_eyJ", "[A-Za-z0-9+/_-]{60,}=*"},
    {"onepassword_key", "A3-", "[A-Z0-9]{6}-[A-Z0-9-]{29,30}"},
    {"age_key", "AGE-SECRET-KEY-", "[A-Z0-9-]{20,}"},
    // Code hosts, registries and builds.
    {"github_token", "ghp_ gho_ ghu_ ghs_ ghr_", "@{30,}"},
    {"github_token", "github_pat_", "[A-Za-z0-9_]{40,}"},
    {"gitlab_token",
     "glpat- gldt- glrt- glcbt- glptt- glft- glimt- gloas- glsoat- glffct- glagent-",
     R"(&{20,}(?:\.[0-9a-z]{2}\.[0-9a-z]{9}|\.[0-9a-z]{9})?)"},
    {"gitlab_runner_token", "GR1348941", "&{20,}"},
    {"atlassian_token", "ATATT3 ATCTT3", "[A-Za-z0-9_=-]{60,}"},
    {"bitbucket_password", "ATBB", "@{28,}"},
    {"bitbucket_token", "BBDC-", "!{40,}"},
    {"sourcegraph_token", "sgp_", "(?:#{16}_|local_)?#{40}"},
    {"npm_token", "npm_", "@{36,}"},
    {"pypi_token", "pypi-AgE", "&{40,}"},
    {"rubygems_key", "rubygems_", "#{48}"},
    {"crates_token", "cio", "@{32}"},
    {"nuget_key", "oy2", "[a-z0-9]{43}"},
    {"clojars_token", "CLOJARS_", "@{60}"},
    {"docker_token", "dckr_pat_ dckr_oat_", "&{24,}"},
    {"docker_swarm_token", "SWMTKN-1-", "[a-z0-9-]{60,}"},
    {"artifactory_key", "AKCp", "@{60,}"},
    {"artifactory_token", "cmVmdGtu", "@{50,}"},
    {"circleci_token", "CCIPAT_ CCIPRJ_", "&{50,}"},
    {"buildkite_token", "bkua_ bkct_ bkaa_", "@{40,}"},
    {"sonar_token", "squ_ sqp_ sqa_", "#{40}"},
    {"octopus_key", "API-", "[A-Z0-9]{26,32}"},
    {"postman_key", "PMAK-", "#{24}-#{34}"},
    {"readme_key", "rdme_", "[a-z0-9]{70}"},
    {"bitrise_token", "bitpat_", "&{40,}"},
    {"trigger_key", "tr_dev_ tr_prod_ tr_pat_", "@{20,}"},
    {"inngest_key", "signkey-", "[a-z]{4,6}-#{64}"},
    // Monitoring.
    {"sentry_token", "sntrys_", "[A-Za-z0-9+/=_]{60,}"},
    {"sentry_token", "sntryu_ sntrya_", "#{64}"},
    {"grafana_token", "glsa_", "@{32}_[0-9a-fA-F]{8}"},
    {"grafana_token", "glc_ eyJrIjoi", "!{32,}=*"},
    {"new_relic_key", "NRAK- NRAA- NRII- NRIQ- NRRA-", "&{27,}"},
    {"dynatrace_token", "dt0c01. dt0s01. dt0s02. dt0s16.", R"(@{8,24}\.@{64})"},
    {"honeycomb_key", "hcaik_ hcxik_ hcamk_", "[a-z0-9]{58}"},
    {"axiom_token", "xaat- xapt-", "[0-9a-f-]{36}"},
    {"posthog_key", "phx_", "@{40,}"},
    {"launchdarkly_key", "api- sdk-", "#{8}-#{4}-4#{3}-#{4}-#{12}"},
    {"rootly_key", "rootly_", "#{64}"},
    // Payments and commerce.
    {"stripe_key", "sk_live_ sk_test_ sk_prod_ rk_live_ rk_test_", "@{16,}"},
    {"webhook_secret", "whsec_", "!{24,}=*"},
    {"square_token", "sq0atp- sq0csp- sq0csb-", "&{22,}"},
    {"square_token", "EAAA", "&{60}"},
    {"braintree_token", "access_token$", R"([a-z]{7,10}\$[a-z0-9]{16}\$#{32})"},
    {"shopify_token", "shpat_ shpca_ shppa_ shpss_", "[0-9a-fA-F]{32}"},
    {"plaid_token", "access-sandbox- access-development- access-production-", "[0-9a-f-]{36}"},
    {"paddle_key", "pdl_live_apikey_ pdl_sdbx_apikey_", "&{50,}"},
    {"polar_token", "polar_oat_ polar_pat_", "@{40,}"},
    {"flutterwave_key", "FLWSECK- FLWSECK_TEST-", "@{12,32}(?:-X)?"},
    {"mercadopago_token", "APP_USR-", "[0-9]{10,}-[0-9]{6}-#{32}-[0-9]{6,}"},
    {"woocommerce_secret", "cs_", "#{40}"},
    {"easypost_key", "EZAK EZTK", "@{54}"},
    {"shippo_token", "shippo_live_ shippo_test_", "#{40}"},
    {"duffel_token", "duffel_live_ duffel_test_", "&{43}"},
    // Messaging and mail.
    {"slack_token", "xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xoxc- xoxo- xoxy- xapp-",
     "[A-Za-z0-9-]{10,}"},
    {"slack_cookie", "xoxd-", "[A-Za-z0-9%+/]{40,}=*"},
    {"sendgrid_key", "SG.", R"(&{16,32}\.&{30,})"},
    {"mailgun_key", "key-", "[a-z0-9]{32}"},
    {"brevo_key", "xkeysib- xsmtpsib-", "#{64}-@{16}"},
    {"resend_key", "re_", "@{8}_@{24}"},
    {"mailersend_token", "mlsn.", "#{64}"},
    {"facebook_token", "EAA", "@{90,}"},
    {"firebase_server_key", "AAAA", "&{7}:APA91b&{100,}"},
    {"onesignal_key", "os_v2_app_ os_v2_org_", "[a-z0-9]{80,}"},
    {"twitter_token", "AAAAAAAAAAAAAAAAAAAAA", "@{8,20}%[A-Za-z0-9%]{60,}"},
    // Work tools.
    {"notion_token", "ntn_", "@{40,}"},
    {"notion_token", "secret_", "@{43}"},
    {"linear_key", "lin_api_ lin_oauth_", "@{40,}"},
    {"figma_token", "figd_ figu_", "&{40,}"},
    {"airtable_token", "pat", R"(@{14}\.#{64})"},
    {"hubspot_token", "pat-na1- pat-na2- pat-eu1-", "[0-9a-f-]{36}"},
    {"salesforce_token", "00D", R"(@{12}\x21[A-Za-z0-9._]{80,})"},
    {"salesforce_refresh_token", "5Aep861", "[A-Za-z0-9._]{60,}"},
    {"dropbox_token", "sl.", R"((?:u\.)?&{120,})"},
    {"contentful_token", "CFPAT-", "&{40,}"},
    {"typeform_token", "tfp_", "&{50,}"},
    {"frameio_token", "fio-u-", "&{64}"},
    {"adobe_secret", "p8e-", "&{32}"},
    {"adafruit_key", "aio_", "@{28}"},
    {"mapbox_token", "sk.eyJ", R"(&{30,}\.&{20,})"},
    {"zoho_token", "1000.", R"(#{32}\.#{32})"},
    // Signed tokens, and private keys without their armour.
    {"jwt", "eyJ", R"(&{10,}={0,2}\.&{10,}={0,2}\.&{5,}(?:\.&{8,}\.&{8,})?)"},
    {"jwt", "eyJ", R"(&{10,}\.\.&{12,}\.&{8,}\.&{16,})"},
    {"paseto", "v2.local. v3.local. v4.local.", "&{60,}"},
    {"private_key", "MII", "!{3}IBA(?:AKC|AKB|DANBgkqhkiG9w0BAQEFAASC)!{20,}=*"},
    {"private_key", "b3BlbnNzaC1rZXktdjE MHcCAQEEI MC4CAQAwBQYDK2V MIGHAgEAMBMG", "!{30,}=*"},
});

constexpr auto kMarked = std::to_array<Format>({
    {"slack_webhook", "hooks.slack.com/",
     R"(hooks\.slack\.com/(?:services|workflows|triggers)/([A-Za-z0-9/]{30,}))"},
    {"discord_webhook", "/api/webhooks/", "/api/webhooks/[0-9]{17,20}/(&{60,})"},
    {"teams_webhook", "/IncomingWebhook/", "/IncomingWebhook/(#{32}/[A-Za-z0-9/_-]{36,})"},
    {"zapier_webhook", "/hooks/catch/", "/hooks/catch/([0-9]{5,}/@{6,})"},
    {"telegram_token", ":AA", "[0-9]{8,10}:AA&{32,34}"},
    {"terraform_token", ".atlasv1.", R"(@{14}\.atlasv1\.&{60,})"},
    {"azure_client_secret", "7Q~ 8Q~", "[A-Za-z0-9_~.-]{3}[78]Q~[A-Za-z0-9_~.-]{31,34}"},
    {"azure_key", "JQQJ99", "@{52}JQQJ99@{26,30}=*"},
    {"azure_storage_key", "+ASt +ABa ACDb", "!{76}(?:\\+ASt|\\+ABa|ACDb)!{6}=="},
    {"azure_function_key", "AzFu", "&{44}AzFu&{6}=="},
    {"azure_registry_key", "+ACR", "!{42}\\+ACR!{6}"},
    {"mailchimp_key", "-us", R"(\b#{32}-us[0-9]{1,2}\b)"},
    {"new_relic_key", "NRAL", R"(\b[a-z0-9]{32}[A-Fa-f0-9]{4}NRAL)"},
});

// Told apart by a part of each, so that no scanner takes this file for a leak.
constexpr auto kPublishedParts = std::to_array<std::string_view>({
    "4eC39HqLyjWDarjtT1zdp7dc",         // Stripe.
    "BQokikJOvBiI2HlWgH4olfQ2",         // Stripe.
    "26PHem9AhJZvU623DfE1x4sd",         // Stripe.
    "16C7e42F292c6912E7710c838347Ae",   // GitHub.
    "SflKxwRJSMeKKF2QT4fwpMeJf36POk6",  // jwt.io.
    "KMUFsIDTnFmyG3nMiGM6H9FNFUROf3w",  // jwt.io.
    "TJVA95OrM7E2cBab30RMHrHDcEfxjoY",  // jwt.io.
    "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_",  // RFC 7519.
    "2YotnFZFEjr1zCsicMWpAA",           // RFC 6749.
    "tGzv3JOkF0XG5Qx2TlKWIA",           // RFC 6749.
    "7Fjfp0ZBr1KtDRbnfVdmIw",           // RFC 6749.
    "czZCaGRSa3F0Mzp",                  // RFC 6749.
    "mF_9.B5f-4.1JqM",                  // RFC 6750.
    "QWxhZGRpbjpvcGVuIHNlc2FtZQ",       // RFC 7617.
    "Eby8vdM02xNOcqFlqUwJPLlmEtlCDXJ",  // Azure's storage emulator.
    "C2y6yDjf5/R+ob0N8A7Cgv30VRDJIWE",  // Azure's Cosmos DB emulator.
    "_5#y2L\"F4Q8z",                    // Flask.
    "AAHdqTcvCH1vGWJxfSeofSAs0K5PALD",  // Telegram.
});

}  // namespace

std::span<const Format> PrefixedFormats() { return kPrefixed; }

std::span<const Format> MarkedFormats() { return kMarked; }

bool IsPublishedExample(std::string_view value) {
  return std::ranges::any_of(kPublishedParts,
                             [&](std::string_view part) { return value.contains(part); });
}

}  // namespace discern::secrets
