package bus

// SubscriberCheck is for the tests in package bus_test.
var SubscriberCheck = subscriberCheck

// WithSubscriberCheck gives a service that connects over TCP the check of one that is in the server's process.
func WithSubscriberCheck(check func(subject string) bool) func(*Config) {
	return func(c *Config) { c.hasSubscriber = check }
}
