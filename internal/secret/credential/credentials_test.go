package credential

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNamesOfCredentials(t *testing.T) {
	for key := range strings.FieldsSeq(`AWS_SECRET_ACCESS_KEY aws.secretKey jwt.secret-key tls.private-key db.passwd db.pwd maps.api.key
		api.token[0] db.password.primary DB_PASSWORD_2 dbPasswordOld DB_PASS secrets.stripe api.keys[1] git.credentials`) {
		assert.True(t, InName("shop", key, "hunter2"), key)
	}
	for key := range strings.FieldsSeq(`key tls.private-key-file AWS_ACCESS_KEY_ID cache.key 密钥 token.expire-seconds password.min-length
		oauth.token-uri jwt.token.header security.password.encoder proxy.bypass tokenizer.model compass.heading content`) {
		assert.False(t, InName("shop", key, "hunter2"), key)
	}
	for key, value := range map[string]string{"cors.allow-credentials": "true", "token.renew": "30m", "password.attempts": "5"} {
		assert.False(t, InName("shop", key, value), key)
	}
	assert.True(t, InName("store.db.password", "content", "hunter2"))
	assert.False(t, InName("token", "issuer", "hunter2"))
}

// Each holds the password PW once.
var withPassword = []string{
	"jdbc:mysql://u:PW@h/db", "redis://:PW@h:6379", "redis://a:6379,redis://:PW@b", "amqp://${USER:u}:PW@h", "u:PW@tcp(h:3306)/db",
	"jdbc:oracle:thin:scott/PW@h:1521:x", "jdbc:mysql://h/db?useSSL=true&password=PW&x=1", "https://h/send?access_token=PW",
	"jdbc:sqlserver://h;user=u;password=PW;encrypt=true", "Server=h;User Id=u;Pwd=PW;", "host=h password=PW dbname=d", "h:6379,password=PW,ssl=true",
	`org.apache.kafka.common.security.plain.PlainLoginModule required username="u" password="PW";`,
	"${DB_PASSWORD:PW}", "x-${db.password:PW}", "-Xmx1g -Ddb.password=PW -Dx=1",
	`{"db":{"user":"u","password":"PW"}}`, `{"token": {"secret": "PW"}}`, "db:\r\n  user: u\r\n  password: PW\r\n", "user=u\npassword = PW\n",
	"<db><password>PW</password></db>", `<property name="password" value="PW"/>`, `<property name="db.password">PW</property>`,
	"env:\n- name: DB_PASSWORD\n  value: PW\n", `<Resource username="u" password='PW'/>`,
}

func TestValuesThatHoldACredential(t *testing.T) {
	for _, value := range append(withPassword, "-----BEGIN RSA PRIVATE KEY-----\nMIIE\n-----END RSA PRIVATE KEY-----", "mysql://u:p/w?d@h") {
		assert.True(t, InText(value), value)
	}
	for _, value := range []string{
		"", "password", "jdbc:mysql://h:3306/db?user=u&allowPublicKeyRetrieval=true", "ssh://git@h/repo", "ann@example.com",
		"http://h:8080/users/ann@example.com", "http://h:8080?to=a@b", "${DB_PASSWORD}", "${DB_PASSWORD:}", "${a.password:${B}}",
		"mysql://u:${DB_PASSWORD}@h", "jdbc:mysql://h?password=${PW}&a=b", "${token.ttl:3600}", "https://h/oauth/token?grant_type=password",
		`{"password": {"minLength": 8}, "token": null, "secret": ""}`, "password:\nuser: u\n", "select 1 from u where password = ? and a = ?",
		"-----BEGIN CERTIFICATE-----\nMIIE\n-----END CERTIFICATE-----", "https://h/reset?token={token}", "<password></password>",
	} {
		assert.False(t, InText(value), value)
	}
}

func TestAPasswordIsFoundOnlyWhole(t *testing.T) {
	for _, shape := range withPassword {
		offsets, match := Find(strings.Replace(shape, "PW", "orders123", 1), "orders123")
		assert.Equal(t, WholeField, match, shape)
		assert.Equal(t, []int{strings.Index(shape, "PW")}, offsets, shape)
	}
	for _, shape := range append(withPassword, "PW") {
		for _, longer := range []string{"orders1234", "xorders123", "a:orders123", "orders123/x", "a=orders123", "orders123@x"} {
			offsets, _ := Find(strings.Replace(shape, "PW", longer, 1), "orders123")
			assert.Empty(t, offsets, "%s in %s", longer, shape)
		}
	}
}

func TestOtherFieldsOfASecretAreFound(t *testing.T) {
	const url, document = "jdbc:mysql://u:pw@db-1.internal:3306/orders", "host: db-1.internal\npassword: pw\n"
	for _, c := range []struct {
		value, text string
		want        Match
	}{
		{"orders123", "orders123", WholeValue},
		{url, "db-1.internal", WholeField}, {url, "db-1.internal:3306", WholeField}, {url, "u:pw@", WholeField}, {url, "orders", WholeField},
		{url, "db-1", PartOnly}, {url, "330", PartOnly},
		{document, "db-1.internal", WholeField}, {document, "internal", PartOnly},
	} {
		_, match := Find(c.value, c.text)
		assert.Equal(t, c.want, match, "%s in %s", c.text, c.value)
	}
}
